#pragma once

#include "lithify/synthesis/device.h"
#include "lithify/synthesis/networks/product.h"

namespace lithify::networks {

/// bfloat16 if this CPU and this LibTorch multiply it in hardware; otherwise int16, unless the CPU
/// has AVX-512, on which float32 is as quick.
Precision fastest_on_cpu();

/// A matrix made ready to multiply others at a given precision. Sums always have 32 bits.
class LeftFactor {
 public:
  /// `matrix` must outlive this.
  LeftFactor(const Matrix& matrix, Precision precision);

  void multiply(const Matrix& right, Matrix& result, Finish finish) const;

 private:
  const Matrix* matrix_;
  Precision precision_;
  RoundedMatrix rounded_;
};

/// Ends a run of products on this thread. LibTorch's other kernels expect to find the CPU's matrix
/// unit released.
void release_matrix_unit(Precision precision);

}  // namespace lithify::networks
