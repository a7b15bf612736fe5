#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lithify/core/image.h"

namespace lithify {

enum class NumberKind { unsigned_integer, signed_integer, floating_point };

/// A number as a file stores it, which need not be a type that an Image has.
struct StoredType {
  NumberKind kind = NumberKind::unsigned_integer;
  int bits = 8;

  bool operator==(const StoredType&) const = default;
};

/// NumPy's name, such as "uint16".
std::string to_string(StoredType stored);

/// NumPy's code without a byte order, such as "u2".
std::string numpy_code(StoredType stored);

/// A boolean is stored as a byte.
StoredType stored_type(DataType type);

/// The type of the image into which to read such numbers: their own, or else one that has room
/// for their bits. Empty if they are not supported.
std::optional<DataType> container_type(StoredType stored);

/// Turns such an image into its values: float16 becomes float32, and 64-bit integers become 32-bit
/// ones. Throws InputError, naming `file_name`, for one that does not fit.
Image values_from_container(const Image& container, StoredType stored, std::string_view file_name);

/// Changes each value between big- and little-endian.
void swap_bytes(Image& image);

}  // namespace lithify
