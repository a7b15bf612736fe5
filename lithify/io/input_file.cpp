#include "lithify/io/input_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "lithify/core/error.h"
#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/io/stored_type.h"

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
  if (std::min({layout.shape.z, layout.shape.y, layout.shape.x, layout.channels}) < 1) {
    throw InputError("{} holds no voxels: its size is {}", name_, to_string(layout.shape));
  }
  check_memory(std::format("the image of {} that {} describes", to_string(layout.shape), name_),
               layout.approximate_bytes());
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
  return {layout, [file, with_depth, fill](Range slices) {
            Image image = file->allocate(with_depth(slices.size()));
            fill(slices, image);
            return image;
          }};
}

ImageSource plain_source(const SharedFile& file, std::int64_t offset, const ImageLayout& layout,
                         std::endian order) {
  file->require_bytes(offset, layout.approximate_bytes());
  return file_source(file, layout, [file, offset, order](Range slices, Image& image) {
    file->read(offset + slices.begin * image.layout().bytes_per_slice(), image.bytes());
    if (order != std::endian::native) swap_bytes(image);
  });
}

}  // namespace lithify
