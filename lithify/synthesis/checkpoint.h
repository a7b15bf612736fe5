#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lithify/core/monitor.h"
#include "lithify/synthesis/training_loop.h"

namespace lithify {

/// The file from which an interrupted training goes on. A training is a fixed series of runs of the
/// loop, and all that lies between them follows from the seed, so it is enough to keep each run's
/// state: finished runs then return at once, and the next takes up at its step.
class Checkpoint {
 public:
  /// `job` names all that decides the model. Nothing is written yet.
  Checkpoint(std::filesystem::path path, std::string job);

  /// Takes up the file's runs. Throws InputError if it is damaged or from another job.
  void load();

  /// What the next run had reached, if it had begun.
  std::optional<LoopState> begin_run();

  /// Of the run that began last. If the file cannot be written, training goes on with a note.
  void save(LoopState state, const Monitor& monitor);

  /// Over all the runs that load() found.
  std::int64_t resumed_steps() const { return resumed_steps_; }
  bool has_saved() const { return has_saved_; }

 private:
  std::filesystem::path path_;
  std::string job_;
  std::vector<LoopState> runs_;
  std::size_t begun_ = 0;
  std::int64_t resumed_steps_ = 0;
  bool has_saved_ = false;
  bool has_failed_ = false;
};

}  // namespace lithify
