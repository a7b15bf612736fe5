#pragma once

#include <cstdint>

#include "lithify/synthesis/device.h"
#include "lithify/synthesis/networks/matrix.h"

namespace lithify::networks {

/// Whether this CPU and this LibTorch multiply bfloat16 matrices in hardware.
bool cpu_has_bfloat16();

/// A matrix made ready to multiply others at a given precision. Sums are always in float32.
class LeftFactor {
 public:
  /// `matrix` must outlive this.
  LeftFactor(const Matrix& matrix, Precision precision);

  void multiply(const Matrix& right, Matrix& result, const Finish& finish) const;

 private:
  const Matrix* matrix_;
  decltype(hwy::AllocateAligned<std::uint16_t>(0)) rounded_;  ///< Null in float32.
};

/// Ends a run of products on this thread. LibTorch's other kernels expect to find the CPU's matrix
/// unit released.
void release_matrix_unit(Precision precision);

}  // namespace lithify::networks
