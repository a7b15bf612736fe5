#include "lithify/io/stored_type.h"

#include <hwy/base.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "lithify/core/error.h"
#include "lithify/core/parallel.h"

namespace lithify {
namespace {

static_assert(std::endian::native == std::endian::little, "files are read as little-endian");

Image same_shape(const Image& image, DataType type) {
  ImageLayout layout = image.layout();
  layout.type = type;
  return Image(layout);
}

Image widen_halves(const Image& container) {
  Image image = same_shape(container, DataType::float32);
  std::ranges::transform(
      container.values<std::uint16_t>(), image.values<float>().begin(),
      [](std::uint16_t bits) { return hwy::F32FromF16(hwy::float16_t::FromBits(bits)); });
  return image;
}

template <class Wide, class Narrow>
Image narrow(const Image& container, DataType type, std::string_view file_name) {
  Image image = same_shape(container, type);
  auto next = image.values<Narrow>().begin();
  for (const double& bits : container.values<double>()) {
    const auto value = std::bit_cast<Wide>(bits);
    if (!std::in_range<Narrow>(value)) {
      throw InputError("{} holds the integer {}, which needs over 32 bits. Save it as float64",
                       file_name, value);
    }
    *next++ = static_cast<Narrow>(value);
  }
  return image;
}

}  // namespace

std::string to_string(StoredType stored) {
  constexpr std::array kinds{"uint", "int", "float"};
  return std::format("{}{}", kinds.at(static_cast<std::size_t>(stored.kind)), stored.bits);
}

std::string numpy_code(StoredType stored) {
  return std::format("{}{}", to_string(stored).front(), stored.bits / 8);
}

StoredType stored_type(DataType type) {
  return with_value_type(type, []<class T>(T) -> StoredType {
    constexpr int bits = 8 * sizeof(T);
    if (std::is_floating_point_v<T>) return {NumberKind::floating_point, bits};
    return {std::is_signed_v<T> ? NumberKind::signed_integer : NumberKind::unsigned_integer, bits};
  });
}

std::optional<DataType> container_type(StoredType stored) {
  using enum DataType;
  for (const DataType type : {uint8, int8, uint16, int16, uint32, int32, float32, float64}) {
    if (stored_type(type) == stored) return type;
  }
  if (stored.bits == 64) return float64;
  if (stored == StoredType{NumberKind::floating_point, 16}) return uint16;
  if (stored.kind != NumberKind::unsigned_integer || stored.bits < 1) return std::nullopt;
  for (const DataType type : {uint8, uint16, uint32}) {
    if (stored.bits < stored_type(type).bits) return type;
  }
  return std::nullopt;
}

Image values_from_container(const Image& container, StoredType stored, std::string_view file_name) {
  if (stored == StoredType{NumberKind::floating_point, 16}) return widen_halves(container);
  if (stored == StoredType{NumberKind::signed_integer, 64}) {
    return narrow<std::int64_t, std::int32_t>(container, DataType::int32, file_name);
  }
  if (stored == StoredType{NumberKind::unsigned_integer, 64}) {
    return narrow<std::uint64_t, std::uint32_t>(container, DataType::uint32, file_name);
  }
  return container;
}

void swap_bytes(Image& image) {
  image.visit([]<class T>(std::span<T> values) {
    if constexpr (sizeof(T) > 1) {
      auto* const numbers = reinterpret_cast<std::array<std::byte, sizeof(T)>*>(values.data());
      parallel_blocks(std::ssize(values), [numbers](Range block) {
        for (auto& number : std::span(numbers + block.begin, block.size())) {
          std::ranges::reverse(number);
        }
      });
    }
  });
}

}  // namespace lithify
