#include "lithify/synthesis/networks/rounding.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/synthesis/networks/rounding.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::networks::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, 16> floats;
constexpr hn::RebindToSigned<decltype(floats)> words;
constexpr hn::Rebind<std::int16_t, decltype(floats)> halves;
using Floats = hn::Vec<decltype(floats)>;
using Words = hn::Vec<decltype(words)>;
constexpr std::int64_t lanes = hn::MaxLanes(floats);

HWY_INLINE Words bfloat16_bits(Floats values) {
  return hn::ShiftRight<16>(hn::Add(hn::BitCast(words, values), hn::Set(words, 0x8000)));
}

HWY_INLINE Words pair_of(Words first, Words second) {
  return hn::OrAnd(hn::ShiftLeft<16>(second), first, hn::Set(words, 0xffff));
}

/// Magnitudes order as their bits do, and comparing bits lets no NaN slip by.
HWY_INLINE Words magnitude_bits(Floats values) { return hn::BitCast(words, hn::Abs(values)); }

HWY_INLINE Floats unit_for(Words largest_bits, std::int64_t terms) {
  const float limit = std::sqrt(2.1e9F / static_cast<float>(terms)) - 1;
  return hn::MulAdd(hn::BitCast(floats, largest_bits), hn::Set(floats, 1 / limit),
                    hn::Set(floats, 1e-18F));
}

void left_bfloat16(const Matrix& matrix, RoundedMatrix& result) {
  const std::int64_t size = matrix.size();
  const float* const from = matrix.row(0);
  auto* const to = reinterpret_cast<std::int16_t*>(result.pairs.data());
  for (std::int64_t i = 0; i < size; i += lanes) {
    hn::Store(hn::DemoteTo(halves, bfloat16_bits(hn::Load(floats, from + i))), halves, to + i);
  }
}

void right_bfloat16(const Matrix& matrix, RoundedMatrix& result) {
  const std::int64_t columns = matrix.columns();
  std::int32_t* to = result.pairs.data();
  for (std::int64_t row = 0; row < matrix.rows(); row += 2) {
    const float* const from = matrix.row(row);
    for (std::int64_t column = 0; column < columns; column += lanes, to += lanes) {
      hn::Store(pair_of(bfloat16_bits(hn::Load(floats, from + column)),
                        bfloat16_bits(hn::Load(floats, from + columns + column))),
                words, to);
    }
  }
}

void left_int16(const Matrix& matrix, RoundedMatrix& result) {
  const std::int64_t columns = matrix.columns();
  for (std::int64_t row = 0; row < matrix.rows(); ++row) {
    const float* const from = matrix.row(row);
    auto* const to = reinterpret_cast<std::int16_t*>(result.pairs.data()) + row * columns;
    // A row need not be a whole number of vectors.
    Words largest = hn::Zero(words);
    for (std::int64_t i = 0; i < columns; i += lanes) {
      largest = hn::Max(largest, magnitude_bits(hn::LoadN(floats, from + i, columns - i)));
    }
    const Floats unit = unit_for(hn::MaxOfLanes(words, largest), columns);
    const Floats scale = hn::Div(hn::Set(floats, 1), unit);
    for (std::int64_t i = 0; i < columns; i += lanes) {
      const Words whole = hn::NearestInt(hn::Mul(hn::LoadN(floats, from + i, columns - i), scale));
      hn::StoreU(hn::DemoteTo(halves, whole), halves, to + i);
    }
    result.units[row] = hn::GetLane(unit);
  }
}

void right_int16(const Matrix& matrix, RoundedMatrix& result) {
  const std::int64_t rows = matrix.rows();
  const std::int64_t columns = matrix.columns();
  for (std::int64_t column = 0; column < columns; column += lanes) {
    const float* const from = matrix.row(0) + column;
    std::int32_t* const to = result.pairs.data() + column;
    const auto load = [&](std::int64_t row)
                          HWY_ATTR { return hn::Load(floats, from + row * columns); };
    Words largest = hn::Zero(words);
    for (std::int64_t row = 0; row < rows; row += 2) {
      largest = hn::Max(largest, hn::Max(magnitude_bits(load(row)), magnitude_bits(load(row + 1))));
    }
    const Floats unit = unit_for(largest, rows);
    const Floats scale = hn::Div(hn::Set(floats, 1), unit);
    // Adding 1.5 x 2²³ leaves the nearest integer in the low bits.
    const Floats shift = hn::Set(floats, 0x1.8p23F);
    for (std::int64_t row = 0; row < rows; row += 2) {
      hn::Store(pair_of(hn::BitCast(words, hn::MulAdd(load(row), scale, shift)),
                        hn::BitCast(words, hn::MulAdd(load(row + 1), scale, shift))),
                words, to + row / 2 * columns);
    }
    hn::Store(unit, floats, &result.units[column]);
  }
}

}  // namespace
}  // namespace lithify::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify::networks {

HWY_EXPORT(left_bfloat16);
HWY_EXPORT(right_bfloat16);
HWY_EXPORT(left_int16);
HWY_EXPORT(right_int16);

namespace {

RoundedMatrix& with_room_for(const Matrix& matrix, RoundedMatrix& result) {
  constexpr std::int64_t last_vector = 8;  // of a left factor's last row, which may overhang
  result.pairs.resize(std::max(std::ssize(result.pairs), matrix.size() / 2 + last_vector));
  result.units.resize(std::max({std::ssize(result.units), matrix.rows(), matrix.columns()}));
  return result;
}

}  // namespace

void round_left_to_bfloat16(const Matrix& matrix, RoundedMatrix& result) {
  HWY_DYNAMIC_DISPATCH(left_bfloat16)(matrix, with_room_for(matrix, result));
}

void round_right_to_bfloat16(const Matrix& matrix, RoundedMatrix& result) {
  HWY_DYNAMIC_DISPATCH(right_bfloat16)(matrix, with_room_for(matrix, result));
}

void round_left_to_int16(const Matrix& matrix, RoundedMatrix& result) {
  HWY_DYNAMIC_DISPATCH(left_int16)(matrix, with_room_for(matrix, result));
}

void round_right_to_int16(const Matrix& matrix, RoundedMatrix& result) {
  HWY_DYNAMIC_DISPATCH(right_int16)(matrix, with_room_for(matrix, result));
}

}  // namespace lithify::networks
#endif
