// The format: the length of a JSON header as 8 little-endian bytes, the header, then the values.

#include "lithify/io/safetensors.h"

#include <nlohmann/json.hpp>

#include <array>
#include <span>

#include "lithify/core/error.h"
#include "lithify/io/input_file.h"

namespace lithify {
namespace {

constexpr std::int64_t length_bytes = 8;
constexpr std::int64_t longest_header = 100'000'000;  // the format's own limit
constexpr const char* metadata_key = "__metadata__";

/// Zero if the file does not start like a safetensors file.
std::int64_t header_length(const InputFile& file) {
  if (file.size() <= length_bytes || file.read_text(length_bytes, 1) != "{") return 0;
  std::int64_t length = 0;
  file.read(0, std::as_writable_bytes(std::span(&length, 1)));
  return length > 0 && length <= longest_header ? length : 0;
}

/// `unread` counts the bytes that no tensor has claimed, so that together they cannot exceed them.
FloatTensor read_tensor(const InputFile& file, std::int64_t values_start,
                        const nlohmann::json& entry, std::int64_t& unread) {
  FloatTensor tensor{.shape = entry.at("shape"), .values = {}};
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::int64_t, 2>>();
  double bytes = sizeof(float);
  for (const std::int64_t length : tensor.shape) bytes *= static_cast<double>(length);
  if (entry.at("dtype") != "F32") {
    throw InputError("{} has tensors other than float32, so it is not a Lithify model",
                     file.name());
  }
  if (begin < 0 || end < begin || bytes != static_cast<double>(end - begin)) {
    file.refuse_as_damaged("a tensor's shape and size disagree");
  }
  unread -= end - begin;
  if (unread < 0 || end > file.size() - values_start) {
    file.refuse_as_damaged("it ends before its tensors do");
  }
  tensor.values.resize((end - begin) / sizeof(float));
  file.read(values_start + begin, std::as_writable_bytes(std::span(tensor.values)));
  return tensor;
}

}  // namespace

bool is_safetensors_file(const std::filesystem::path& path) {
  return std::filesystem::is_regular_file(path) && header_length(InputFile(path)) > 0;
}

Safetensors read_safetensors(const std::filesystem::path& path) {
  const InputFile file(path);
  const std::int64_t length = header_length(file);
  if (length == 0) {
    throw InputError("{} is not a model. Models are the files that 'lithify train' writes",
                     file.name());
  }
  const std::int64_t values_start = length_bytes + length;
  std::int64_t unread = file.size() - values_start;
  Safetensors contents;
  try {
    const auto header = nlohmann::json::parse(file.read_text(length_bytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == metadata_key) {
        entry.get_to(contents.metadata);
      } else {
        contents.tensors[name] = read_tensor(file, values_start, entry, unread);
      }
    }
  } catch (const nlohmann::json::exception&) {
    file.refuse_as_damaged("its header cannot be read");
  }
  return contents;
}

void write_safetensors(const std::filesystem::path& path, const Safetensors& contents,
                       Overwrite overwrite) {
  nlohmann::json header = {{metadata_key, contents.metadata}};
  std::size_t offset = 0;
  for (const auto& [name, tensor] : contents.tensors) {
    const std::size_t end = offset + tensor.values.size() * sizeof(float);
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.append(-text.size() % length_bytes, ' ');  // aligns the values for readers that map them
  const std::uint64_t length = text.size();

  OutputFile file(path, overwrite);
  file.write(std::as_bytes(std::span(&length, 1)));
  file.write(text);
  for (const auto& [name, tensor] : contents.tensors) {
    file.write(std::as_bytes(std::span(tensor.values)));
  }
  file.commit();
}

}  // namespace lithify
