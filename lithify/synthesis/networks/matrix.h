#pragma once

// Vector kernels for matrices that fit in a core's cache.

#include <hwy/aligned_allocator.h>

#include <cstdint>

namespace lithify::networks {

/// A row-major matrix. The kernels need the rows to be a multiple of 4, and the columns of a right
/// factor to be a multiple of 16.
class Matrix {
 public:
  /// Zeros, with the rows rounded up to a multiple of 4.
  Matrix(std::int64_t rows, std::int64_t columns)
      : rows_((rows + 3) / 4 * 4), columns_(columns), values_(rows_ * columns) {}

  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::int64_t size() const { return rows_ * columns_; }
  float* row(std::int64_t i) { return values_.data() + i * columns_; }
  const float* row(std::int64_t i) const { return values_.data() + i * columns_; }

 private:
  std::int64_t rows_;
  std::int64_t columns_;
  hwy::AlignedVector<float> values_;
};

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

void multiply(const Matrix& left, const Matrix& right, Matrix& result, const Finish& finish);

/// Applies `activate` or `gate` to a product that was computed elsewhere.
void finish_product(Matrix& product, const Finish& finish);

void transpose(const Matrix& matrix, Matrix& result);

/// Adds up the rows, onto the first row of `sums`.
void add_rows(const Matrix& matrix, Matrix& sums);

/// The elements as bfloat16, in the same order.
void round_to_bfloat16(const Matrix& matrix, std::uint16_t* result);

/// The elements as bfloat16, with each even row interleaved with the next: the order in which
/// bfloat16 instructions take a right factor.
void pair_rows_as_bfloat16(const Matrix& matrix, std::uint32_t* result);

}  // namespace lithify::networks
