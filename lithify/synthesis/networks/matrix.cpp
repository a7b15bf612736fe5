// A BLAS would copy both factors and leave bias and ReLU to further passes, which for these small
// matrices costs as much as the product. Here a block of 4 rows by a few vectors of the result
// stays in registers from its first term to its finished value.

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
constexpr hn::CappedTag<float, 16> floats;
using Floats = hn::Vec<decltype(floats)>;
constexpr std::int64_t lanes = hn::MaxLanes(floats);
constexpr int block_rows = 4;
constexpr int widest_block = lanes == 16 ? 6 : 3;  // vectors: what 32 or 16 registers hold

HWY_INLINE void store(Floats value, Matrix& result, std::int64_t row, std::int64_t column,
                      const Finish& finish) {
  const std::int64_t index = row * result.columns() + column;
  float* const target = result.row(0) + index;
  if (finish.kind == Finish::Kind::accumulate) {
    value = hn::Add(value, hn::Load(floats, target));
  } else if (finish.kind == Finish::Kind::activate) {
    value = hn::Max(hn::Zero(floats), hn::Add(value, hn::Set(floats, finish.operand[row])));
  } else if (finish.kind == Finish::Kind::gate) {
    const Floats activations = hn::Load(floats, finish.operand + index);
    value = hn::IfThenElseZero(hn::Gt(activations, hn::Zero(floats)), value);
  }
  hn::Store(value, floats, target);
}

template <int Vectors>
HWY_INLINE void multiply_block(const Matrix& left, const Matrix& right, Matrix& result,
                               std::int64_t row, std::int64_t column, const Finish& finish) {
  std::array<std::array<Floats, Vectors>, block_rows> sums;
  for (auto& line : sums) line.fill(hn::Zero(floats));
  for (std::int64_t k = 0; k < left.columns(); ++k) {
    std::array<Floats, Vectors> terms;
    for (int v = 0; v < Vectors; ++v)
      terms[v] = hn::Load(floats, right.row(k) + column + v * lanes);
    for (int r = 0; r < block_rows; ++r) {
      const Floats factor = hn::Set(floats, left.row(row + r)[k]);
      for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::MulAdd(factor, terms[v], sums[r][v]);
    }
  }
#pragma GCC unroll 4
  for (int r = 0; r < block_rows; ++r) {
#pragma GCC unroll 6
    for (int v = 0; v < Vectors; ++v)
      store(sums[r][v], result, row + r, column + v * lanes, finish);
  }
}

/// Fills the result from `column` on with blocks of `Vectors`, and what is left with narrower ones.
template <int Vectors>
void multiply_from(std::int64_t column, const Matrix& left, const Matrix& right, Matrix& result,
                   const Finish finish) {
  for (; column + Vectors * lanes <= right.columns(); column += Vectors * lanes) {
    for (std::int64_t row = 0; row < left.rows(); row += block_rows) {
      multiply_block<Vectors>(left, right, result, row, column, finish);
    }
  }
  if constexpr (Vectors > 1) multiply_from<Vectors - 1>(column, left, right, result, finish);
}

void multiply_all(const Matrix& left, const Matrix& right, Matrix& result, const Finish& finish) {
  multiply_from<widest_block>(0, left, right, result, finish);
}

void finish_all(Matrix& product, const Finish finish) {
  for (std::int64_t row = 0; row < product.rows(); ++row) {
    for (std::int64_t column = 0; column < product.columns(); column += lanes) {
      store(hn::Load(floats, product.row(row) + column), product, row, column, finish);
    }
  }
}

void transpose_all(const Matrix& matrix, Matrix& result) {
  constexpr hn::CappedTag<float, 4> quads;
  constexpr std::int64_t step = hn::MaxLanes(quads);
  for (std::int64_t row = 0; row < matrix.rows(); row += 4) {
    for (std::int64_t column = 0; column < matrix.columns(); column += step) {
      const auto line = [&](int i)
                            HWY_ATTR { return hn::Load(quads, matrix.row(row + i) + column); };
      std::array<float, 4 * step> block;
      hn::StoreInterleaved4(line(0), line(1), line(2), line(3), quads, block.data());
      for (int i = 0; i < step; ++i)
        hwy::CopyBytes<16>(&block[4 * i], result.row(column + i) + row);
    }
  }
}

void add_all_rows(const Matrix& matrix, Matrix& sums) {
  for (std::int64_t column = 0; column < matrix.columns(); column += lanes) {
    Floats sum = hn::Load(floats, sums.row(0) + column);
    for (std::int64_t row = 0; row < matrix.rows(); ++row) {
      sum = hn::Add(sum, hn::Load(floats, matrix.row(row) + column));
    }
    hn::Store(sum, floats, sums.row(0) + column);
  }
}

constexpr hn::RebindToUnsigned<decltype(floats)> words;

/// Words whose upper halves are the nearest bfloat16 values.
HWY_INLINE hn::Vec<decltype(words)> load_rounded(const float* values) {
  return hn::Add(hn::BitCast(words, hn::Load(floats, values)), hn::Set(words, 0x8000));
}

void round_all(const Matrix& matrix, std::uint16_t* result) {
  constexpr hn::Rebind<std::uint16_t, decltype(floats)> halves;
  const std::int64_t size = matrix.size();
  const float* const values = matrix.row(0);
  for (std::int64_t i = 0; i < size; i += lanes) {
    hn::StoreU(hn::TruncateTo(halves, hn::ShiftRight<16>(load_rounded(values + i))), halves,
               result + i);
  }
}

void pair_all_rows(const Matrix& matrix, std::uint32_t* result) {
  const std::int64_t columns = matrix.columns();
  for (std::int64_t row = 0; row < matrix.rows(); row += 2) {
    const float* const values = matrix.row(row);
    for (std::int64_t column = 0; column < columns; column += lanes, result += lanes) {
      const auto even = hn::ShiftRight<16>(load_rounded(values + column));
      const auto odd = load_rounded(values + columns + column);
      hn::StoreU(hn::Or(even, hn::And(odd, hn::Set(words, 0xffff0000))), words, result);
    }
  }
}

}  // namespace
}  // namespace lithify::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify::networks {

HWY_EXPORT(multiply_all);
HWY_EXPORT(finish_all);
HWY_EXPORT(transpose_all);
HWY_EXPORT(add_all_rows);
HWY_EXPORT(round_all);
HWY_EXPORT(pair_all_rows);

void multiply(const Matrix& left, const Matrix& right, Matrix& result, const Finish& finish) {
  HWY_DYNAMIC_DISPATCH(multiply_all)(left, right, result, finish);
}

void finish_product(Matrix& product, const Finish& finish) {
  HWY_DYNAMIC_DISPATCH(finish_all)(product, finish);
}

void transpose(const Matrix& matrix, Matrix& result) {
  HWY_DYNAMIC_DISPATCH(transpose_all)(matrix, result);
}

void add_rows(const Matrix& matrix, Matrix& sums) {
  HWY_DYNAMIC_DISPATCH(add_all_rows)(matrix, sums);
}

void round_to_bfloat16(const Matrix& matrix, std::uint16_t* result) {
  HWY_DYNAMIC_DISPATCH(round_all)(matrix, result);
}

void pair_rows_as_bfloat16(const Matrix& matrix, std::uint32_t* result) {
  HWY_DYNAMIC_DISPATCH(pair_all_rows)(matrix, result);
}

}  // namespace lithify::networks
#endif
