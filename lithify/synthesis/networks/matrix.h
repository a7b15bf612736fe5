#pragma once

#include <hwy/aligned_allocator.h>

#include <cstdint>

namespace lithify::networks {

/// A row-major matrix that fits in a core's cache. The kernels need the rows to be a multiple of 4,
/// and the columns of a right factor to be a multiple of 16.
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

void transpose(const Matrix& matrix, Matrix& result);

/// Adds up the rows, onto the first row of `sums`.
void add_rows(const Matrix& matrix, Matrix& sums);

}  // namespace lithify::networks
