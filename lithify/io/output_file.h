#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

namespace lithify {

enum class Overwrite { no, yes };

/// Throws InputError if `path` exists and may not be replaced, is a folder or a device, or lies in
/// a folder that is missing or read-only. Call it before long work.
void check_output(const std::filesystem::path& path, Overwrite overwrite);

/// Throws InputError if `path` is one of `inputs`, under any name.
void check_is_no_input(const std::filesystem::path& path,
                       std::span<const std::filesystem::path> inputs);

/// A file that appears whole or not at all. It is written beside its target under a temporary
/// name, which commit() renames and the destructor otherwise removes.
class OutputFile {
 public:
  /// Throws as check_output does.
  OutputFile(std::filesystem::path path, Overwrite overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Appends. Throws std::runtime_error on failure, such as a full disk.
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// For a writer that opens the file itself, instead of calling write().
  const std::filesystem::path& temporary_path() const { return temporary_path_; }

  void commit();

 private:
  void check_stream() const;

  std::filesystem::path path_;
  Overwrite overwrite_;
  std::filesystem::path temporary_path_;
  std::ofstream stream_;
};

/// Writes a whole file through an OutputFile.
void write_file(const std::filesystem::path& path, std::string_view contents, Overwrite overwrite);

/// Such as ".tif" for "ROCK.TIF".
std::string lower_case_extension(const std::filesystem::path& path);

}  // namespace lithify
