#include "lithify/io/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "lithify/core/error.h"
#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/io/limits.h"

namespace lithify {

InputFile::InputFile(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error == std::errc::no_such_file_or_directory) throw InputError("{} does not exist", name_);
  if (error) throw InputError("cannot read {}: {}", name_, error.message());
  descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw InputError("cannot read {}: {}", name_, std::generic_category().message(errno));
  }
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::read(std::int64_t offset, std::span<std::byte> bytes) const {
  require_bytes(offset, bytes.size());
  const auto read_block = [&](Range block) {
    while (block.size() > 0) {
      const auto count =
          pread(descriptor_, &bytes[block.begin], block.size(), offset + block.begin);
      if (count < 0) {
        throw InputError("cannot read {}: {}", name_, std::generic_category().message(errno));
      }
      if (count == 0) refuse_as_damaged("it shrank while being read");
      block.begin += count;
    }
  };
  parallel_blocks(std::ssize(bytes), read_block, 1 << 22);
}

std::string InputFile::read_text(std::int64_t offset, std::int64_t count) const {
  require_bytes(offset, count);
  std::string text(count, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void InputFile::require_room(const ImageLayout& layout) const {
  check_memory(std::format("the image of {} that {} describes", to_string(layout.shape), name_),
               layout.approximate_bytes());
  require_within_limits(layout);
}

void InputFile::require_within_limits(const ImageLayout& layout) const {
  const auto [z, y, x] = layout.shape;
  if (std::min({z, y, x, layout.channels}) < 1) {
    throw InputError("{} holds no voxels: its size is {}", name_, to_string(layout.shape));
  }
  if (std::max({z, y, x}) > limits::axis_length || layout.channels > limits::channels ||
      layout.approximate_bytes() / bytes_per_value(layout.type) > limits::values) {
    throw InputError(
        "{} claims {} with {} channels, beyond the limits of {} pixels a side, {} channels and "
        "{:.2g} values",
        name_, to_string(layout.shape), layout.channels, limits::axis_length, limits::channels,
        static_cast<double>(limits::values));
  }
}

void InputFile::require_credible_expansion(double bytes) const {
  if (bytes > limits::bytes_of_any_expansion && bytes / limits::expansion > size_) {
    throw InputError("{} claims {:.1f} GB in {} bytes, beyond the limit of {} times its size",
                     name_, bytes / 1e9, size_, limits::expansion);
  }
}

Image InputFile::allocate(const ImageLayout& layout) const {
  require_room(layout);
  return Image(layout);
}

void InputFile::refuse_as_damaged(std::string_view cause) const {
  throw InputError("{} is truncated or damaged: {}", name_, cause);
}

void InputFile::require_bytes(std::int64_t offset, double count) const {
  if (offset < 0 || count < 0 || offset + count > size_) {
    refuse_as_damaged(std::format("it has {} bytes but needs {:.0f}", size_, offset + count));
  }
}

ImageSource file_source(const SharedFile& file, const ImageLayout& layout,
                        const std::function<void(Range, Image&)>& fill) {
  const auto with_depth = [layout](std::int64_t depth) {
    ImageLayout part = layout;
    part.shape.z = depth;
    return part;
  };
  file->require_room(with_depth(std::min<std::int64_t>(layout.shape.z, 1)));
  file->require_within_limits(layout);
  return {layout, [file, with_depth, fill](Range slices) {
            Image image = file->allocate(with_depth(slices.size()));
            fill(slices, image);
            return image;
          }};
}

}  // namespace lithify
