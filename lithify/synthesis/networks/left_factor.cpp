// bfloat16 products go to oneDNN's micro-kernel, which LibTorch exports for the code that its own
// compiler writes. It uses AMX or AVX-512, and starts in under a microsecond where at::mm takes 30.

#include "lithify/synthesis/networks/left_factor.h"

#include <ATen/native/CPUBlas.h>

namespace lithify::networks {
namespace {

bool multiplies_bfloat16() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bf16") == 0) return false;
#endif
  // LibTorch has no query for the micro-kernel, which its build or ONEDNN_MAX_CPU_ISA can rule out.
  try {
    const Matrix square(16, 16);
    Matrix product(16, 16);
    LeftFactor(square, Precision::bfloat16).multiply(square, product, Finish::store());
    release_matrix_unit(Precision::bfloat16);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

bool cpu_has_bfloat16() {
  static const bool available = multiplies_bfloat16();
  return available;
}

LeftFactor::LeftFactor(const Matrix& matrix, Precision precision) : matrix_(&matrix) {
  if (precision != Precision::bfloat16) return;
  rounded_ = hwy::AllocateAligned<std::uint16_t>(matrix.size());
  round_to_bfloat16(matrix, rounded_.get());
}

void LeftFactor::multiply(const Matrix& right, Matrix& result, const Finish& finish) const {
  if (!rounded_) {
    networks::multiply(*matrix_, right, result, finish);
    return;
  }
  thread_local hwy::AlignedVector<std::uint32_t> pairs;
  if (std::ssize(pairs) < right.size() / 2) pairs.resize(right.size() / 2);
  pair_rows_as_bfloat16(right, pairs.data());
  at::native::cpublas::brgemm(result.rows(), result.columns(), right.rows(), matrix_->columns(),
                              right.columns(), result.columns(),
                              finish.kind == Finish::Kind::accumulate,
                              reinterpret_cast<const at::BFloat16*>(rounded_.get()),
                              reinterpret_cast<const at::BFloat16*>(pairs.data()), result.row(0));
  if (finish.operand) finish_product(result, finish);
}

void release_matrix_unit(Precision precision) {
  if (precision == Precision::bfloat16) at::native::cpublas::brgemm_release();
}

}  // namespace lithify::networks
