// A BLAS would copy both factors and leave bias and ReLU to further passes, which for these small
// matrices costs as much as the product. Here a block of 4 rows by a few vectors of the result
// stays in registers from its first term to its finished value.

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre")  // which would copy every integer sum at every term
#endif

#include "lithify/synthesis/networks/product.h"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/synthesis/networks/product.cpp"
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

struct Float32Factors {
  using Word = float;
  static constexpr int widest_block = lanes == 16 ? 6 : 3;  // vectors: what the registers hold

  HWY_INLINE static Floats add_product(Floats sum, Floats a, Floats b) {
    return hn::MulAdd(a, b, sum);
  }
  HWY_INLINE static Floats value(Floats sum, std::int64_t /*row*/, std::int64_t /*column*/) {
    return sum;
  }

  const Word* left;
  const Word* right;
  std::int64_t depth;  ///< Words in a sum.
};

/// One instruction multiplies two pairs a lane, which on AVX2 is half as fast again as float32.
struct Int16Factors {
  using Word = std::int32_t;
  using Words = hn::Vec<hn::RebindToSigned<decltype(floats)>>;
  static constexpr int widest_block = lanes == 16 ? 6 : 2;

  HWY_INLINE static Words add_product(Words sum, Words a, Words b) {
    constexpr hn::Repartition<std::int16_t, decltype(floats)> halves;
    return hn::Add(sum, hn::WidenMulPairwiseAdd(hn::DFromV<Words>(), hn::BitCast(halves, a),
                                                hn::BitCast(halves, b)));
  }
  HWY_INLINE Floats value(Words sum, std::int64_t row, std::int64_t column) const {
    const Floats units =
        hn::Mul(hn::Set(floats, left_units[row]), hn::Load(floats, right_units + column));
    return hn::Mul(hn::ConvertTo(floats, sum), units);
  }

  const Word* left;
  const Word* right;
  std::int64_t depth;
  const float* left_units;
  const float* right_units;
};

/// A result held by value, so that the compiler knows that stores do not move it.
struct Target {
  Target(Matrix& result, Finish how)
      : values(result.row(0)), rows(result.rows()), columns(result.columns()), finish(how) {}

  HWY_INLINE void store(Floats value, std::int64_t row, std::int64_t column) const {
    const std::int64_t index = row * columns + column;
    if (finish.kind == Finish::Kind::accumulate) {
      value = hn::Add(value, hn::Load(floats, values + index));
    } else if (finish.kind == Finish::Kind::activate) {
      value = hn::Max(hn::Zero(floats), hn::Add(value, hn::Set(floats, finish.operand[row])));
    } else if (finish.kind == Finish::Kind::gate) {
      const Floats activations = hn::Load(floats, finish.operand + index);
      value = hn::IfThenElseZero(hn::Gt(activations, hn::Zero(floats)), value);
    }
    hn::Store(value, floats, values + index);
  }

  float* values;
  std::int64_t rows;
  std::int64_t columns;
  Finish finish;
};

template <int Vectors, class Factors>
HWY_INLINE void multiply_block(const Factors& factors, const Target& target, std::int64_t row,
                               std::int64_t column) {
  constexpr hn::Rebind<typename Factors::Word, decltype(floats)> words;
  using Line = std::array<hn::Vec<decltype(words)>, Vectors>;
  std::array<Line, block_rows> sums;
  for (Line& line : sums) line.fill(hn::Zero(words));
  for (std::int64_t k = 0; k < factors.depth; ++k) {
    Line terms;
    for (int v = 0; v < Vectors; ++v) {
      terms[v] = hn::Load(words, factors.right + k * target.columns + column + v * lanes);
    }
    for (int r = 0; r < block_rows; ++r) {
      const auto factor = hn::Set(words, factors.left[(row + r) * factors.depth + k]);
      for (int v = 0; v < Vectors; ++v)
        sums[r][v] = Factors::add_product(sums[r][v], factor, terms[v]);
    }
  }
#pragma GCC unroll 4
  for (int r = 0; r < block_rows; ++r) {
#pragma GCC unroll 6
    for (int v = 0; v < Vectors; ++v) {
      const std::int64_t first = column + v * lanes;
      target.store(factors.value(sums[r][v], row + r, first), row + r, first);
    }
  }
}

/// Fills the result from `column` on with blocks of `Vectors`, and the rest with narrower ones.
template <class Factors, int Vectors = Factors::widest_block>
HWY_NOINLINE void multiply(const Factors factors, const Target target, std::int64_t column = 0) {
  for (; column + Vectors * lanes <= target.columns; column += Vectors * lanes) {
    for (std::int64_t row = 0; row < target.rows; row += block_rows) {
      multiply_block<Vectors>(factors, target, row, column);
    }
  }
  if constexpr (Vectors > 1) multiply<Factors, Vectors - 1>(factors, target, column);
}

void float32_product(const Matrix& left, const Matrix& right, Matrix& result, Finish finish) {
  multiply(Float32Factors{left.row(0), right.row(0), left.columns()}, {result, finish});
}

void int16_product(const RoundedMatrix& left, const RoundedMatrix& right, std::int64_t terms,
                   Matrix& result, Finish finish) {
  multiply(Int16Factors{left.pairs.data(), right.pairs.data(), terms / 2, left.units.data(),
                        right.units.data()},
           {result, finish});
}

void finish_all(Matrix& product, Finish finish) {
  const Target target(product, finish);
  for (std::int64_t row = 0; row < target.rows; ++row) {
    for (std::int64_t column = 0; column < target.columns; column += lanes) {
      target.store(hn::Load(floats, target.values + row * target.columns + column), row, column);
    }
  }
}

}  // namespace
}  // namespace lithify::networks::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify::networks {

HWY_EXPORT(float32_product);
HWY_EXPORT(int16_product);
HWY_EXPORT(finish_all);

void multiply_float32(const Matrix& left, const Matrix& right, Matrix& result, Finish finish) {
  HWY_DYNAMIC_DISPATCH(float32_product)(left, right, result, finish);
}

void multiply_int16(const RoundedMatrix& left, const RoundedMatrix& right, std::int64_t terms,
                    Matrix& result, Finish finish) {
  HWY_DYNAMIC_DISPATCH(int16_product)(left, right, terms, result, finish);
}

void finish_product(Matrix& product, Finish finish) {
  HWY_DYNAMIC_DISPATCH(finish_all)(product, finish);
}

}  // namespace lithify::networks
#endif
