#pragma once

#include <cstdint>

#include "lithify/synthesis/networks/matrix.h"

namespace lithify::networks {

/// A factor of a product in 16 bits. Each word holds two consecutive terms of a sum, as the
/// instructions that multiply pairs take them: neighbours in a row of a left factor, and in a
/// column of a right one.
struct RoundedMatrix {
  hwy::AlignedVector<std::int32_t> pairs;
  /// For integers only: the worth of 1 in each row of a left factor or column of a right one. It
  /// is as small as keeps any sum of products within 32 bits, which leaves at least 11 bits for 256
  /// terms where bfloat16 has 8.
  hwy::AlignedVector<float> units;
};

// These only ever grow `result`, so that it can be reused.
void round_left_to_bfloat16(const Matrix& matrix, RoundedMatrix& result);
void round_right_to_bfloat16(const Matrix& matrix, RoundedMatrix& result);
void round_left_to_int16(const Matrix& matrix, RoundedMatrix& result);
void round_right_to_int16(const Matrix& matrix, RoundedMatrix& result);

}  // namespace lithify::networks
