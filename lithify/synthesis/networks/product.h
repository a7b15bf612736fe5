#pragma once

#include <cstdint>

#include "lithify/synthesis/networks/matrix.h"
#include "lithify/synthesis/networks/rounding.h"

namespace lithify::networks {

/// What becomes of each element of a product.
struct Finish {
  enum class Kind { store, accumulate, activate, gate };

  static Finish store() { return {Kind::store}; }
  /// Added to what the result held.
  static Finish accumulate() { return {Kind::accumulate}; }
  /// ReLU, after adding the row's bias.
  static Finish activate(const float* biases) { return {Kind::activate, biases}; }
  /// ReLU's derivative: zero where the same element of `activations` is.
  static Finish gate(const Matrix& activations) { return {Kind::gate, activations.row(0)}; }

  Kind kind;
  const float* operand = nullptr;
};

/// Rows of `right` beyond the columns of `left` are ignored.
void multiply_float32(const Matrix& left, const Matrix& right, Matrix& result, Finish finish);

/// `terms` is the length of each sum.
void multiply_int16(const RoundedMatrix& left, const RoundedMatrix& right, std::int64_t terms,
                    Matrix& result, Finish finish);

/// Applies `activate` or `gate` to a product that was computed elsewhere.
void finish_product(Matrix& product, Finish finish);

}  // namespace lithify::networks
