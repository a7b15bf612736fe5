// bfloat16 products go to oneDNN's micro-kernel, which LibTorch exports for the code that its own
// compiler writes. It uses AMX or AVX-512, and starts in under a microsecond where at::mm takes 30.

#include "lithify/synthesis/networks/left_factor.h"

#include <ATen/native/CPUBlas.h>
#include <hwy/targets.h>

namespace lithify::networks {
namespace {

bool multiplies_bfloat16() {
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx512bf16")) return false;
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

Precision fastest_on_cpu() {
  static const bool has_bfloat16 = multiplies_bfloat16();
  if (has_bfloat16) return Precision::bfloat16;
  return (hwy::SupportedTargets() & HWY_AVX3) != 0 ? Precision::float32 : Precision::int16;
}

LeftFactor::LeftFactor(const Matrix& matrix, Precision precision)
    : matrix_(&matrix), precision_(precision) {
  if (precision == Precision::bfloat16) round_left_to_bfloat16(matrix, rounded_);
  if (precision == Precision::int16) round_left_to_int16(matrix, rounded_);
}

void LeftFactor::multiply(const Matrix& right, Matrix& result, Finish finish) const {
  thread_local RoundedMatrix rounded_right;
  if (precision_ == Precision::bfloat16) {
    round_right_to_bfloat16(right, rounded_right);
    at::native::cpublas::brgemm(
        result.rows(), result.columns(), right.rows(), matrix_->columns(), right.columns(),
        result.columns(), finish.kind == Finish::Kind::accumulate,
        reinterpret_cast<const at::BFloat16*>(rounded_.pairs.data()),
        reinterpret_cast<const at::BFloat16*>(rounded_right.pairs.data()), result.row(0));
    if (finish.operand) finish_product(result, finish);
  } else if (precision_ == Precision::int16) {
    round_right_to_int16(right, rounded_right);
    multiply_int16(rounded_, rounded_right, right.rows(), result, finish);
  } else {
    multiply_float32(*matrix_, right, result, finish);
  }
}

void release_matrix_unit(Precision precision) {
  if (precision == Precision::bfloat16) at::native::cpublas::brgemm_release();
}

}  // namespace lithify::networks
