#pragma once

#include <bit>
#include <cstdint>
#include <format>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lithify/io/image_file.h"
#include "lithify/io/input_file.h"
#include "lithify/io/stored_type.h"

namespace lithify {

/// Numbers that lie back to back in z, y, x, channel order, as in every container of arrays.
struct StoredArray {
  Shape shape{};
  std::int64_t channels = 1;
  StoredType type{};        ///< Of whole bytes, and with a container_type().
  bool is_boolean = false;  ///< Any byte but 0 is true.
  std::endian order = std::endian::little;
  VoxelSize voxel_size{};

  /// Of the image that has room for the numbers as they are stored.
  ImageLayout container() const;
};

/// Fills `bytes` from an offset into the array. Any thread may call it.
using ReadBytes = std::function<void(std::int64_t offset, std::span<std::byte> bytes)>;

ImageSource array_source(const SharedFile& file, const StoredArray& array, const ReadBytes& read);

/// An array that lies in `file` from `start` on. Refuses the file at once if it is too short.
ImageSource array_source(const SharedFile& file, const StoredArray& array, std::int64_t start);

/// Sets the type, and any byte order, from NumPy's name or code, such as "uint16" or ">u2". False
/// if it is not that of a boolean, an integer or a float.
bool set_numpy_type(StoredArray& array, std::string_view name);

/// Sets the shape and channels from (y, x), (z, y, x) or (z, y, x, channel).
void set_axes(StoredArray& array, std::vector<std::int64_t> axes);

/// The same for an array whose file does not name its axes. Three that end in 3 or 4 are a colour
/// image, which `description` then says. The type must be set.
void set_unnamed_axes(StoredArray& array, std::vector<std::int64_t> axes, const InputFile& file,
                      ImageDescription& description);

/// The fewest axes from which set_unnamed_axes gives this layout back.
std::vector<std::int64_t> unnamed_axes(const ImageLayout& layout);

/// The numbers with `separator` between them.
template <class Number>
std::string join_numbers(const std::vector<Number>& numbers, std::string_view separator) {
  std::string text;
  for (const Number number : numbers) {
    text += std::format("{}{}", text.empty() ? "" : separator, number);
  }
  return text;
}

}  // namespace lithify
