#pragma once

#include <string>
#include <vector>

#include "lithify/core/monitor.h"

namespace lithify {

/// The same monitor, whose notes are also kept for a report. Both must outlive the result.
inline Monitor keeping_notes(const Monitor& monitor, std::vector<std::string>& notes) {
  Monitor noting = monitor;
  noting.on_note = [&monitor, &notes](const std::string& note) {
    monitor.note(notes.emplace_back(note));
  };
  return noting;
}

}  // namespace lithify
