#include "lithify/synthesis/networks/matrix.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/synthesis/networks/matrix.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::networks::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void transpose_all(const Matrix& matrix, Matrix& result) {
  constexpr hn::CappedTag<float, 4> quads;
  constexpr std::int64_t step = hn::MaxLanes(quads);
  const std::int64_t rows = matrix.rows();
  const std::int64_t columns = matrix.columns();
  const float* const from = matrix.row(0);
  float* const to = result.row(0);
  // Along the result's rows: writing down its columns would keep evicting them from the cache.
  for (std::int64_t column = 0; column < columns; column += step) {
    for (std::int64_t row = 0; row < rows; row += 4) {
      const float* const corner = from + row * columns + column;
      std::array<float, 4 * step> block;
      hn::StoreInterleaved4(hn::Load(quads, corner), hn::Load(quads, corner + columns),
                            hn::Load(quads, corner + 2 * columns),
                            hn::Load(quads, corner + 3 * columns), quads, block.data());
      for (std::int64_t i = 0; i < step; ++i) {
        hwy::CopyBytes<4 * sizeof(float)>(&block[4 * i], to + (column + i) * rows + row);
      }
    }
  }
}

void add_all_rows(const Matrix& matrix, Matrix& sums) {
  constexpr hn::CappedTag<float, 16> floats;
  for (std::int64_t column = 0; column < matrix.columns(); column += hn::MaxLanes(floats)) {
    auto even = hn::Load(floats, sums.row(0) + column);
    auto odd = hn::Zero(floats);
    for (std::int64_t row = 0; row < matrix.rows(); row += 2) {
      even = hn::Add(even, hn::Load(floats, matrix.row(row) + column));
      odd = hn::Add(odd, hn::Load(floats, matrix.row(row + 1) + column));
    }
    hn::Store(hn::Add(even, odd), floats, sums.row(0) + column);
  }
}

}  // namespace
}  // namespace lithify::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify::networks {

HWY_EXPORT(transpose_all);
HWY_EXPORT(add_all_rows);

void transpose(const Matrix& matrix, Matrix& result) {
  HWY_DYNAMIC_DISPATCH(transpose_all)(matrix, result);
}

void add_rows(const Matrix& matrix, Matrix& sums) {
  HWY_DYNAMIC_DISPATCH(add_all_rows)(matrix, sums);
}

}  // namespace lithify::networks
#endif
