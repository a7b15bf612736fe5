#include "lithify/measure/packed_mask.h"

#include <algorithm>
#include <atomic>

#include "lithify/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/measure/packed_mask.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Word = PackedMask::Word;

void pack_row(std::span<const std::uint8_t> voxels, Word* words) {
  const hn::CappedTag<std::uint8_t, 64> bytes;
  const std::size_t lanes = hn::Lanes(bytes);
  for (std::size_t x = 0; x < voxels.size(); x += lanes) {
    const std::size_t left = voxels.size() - x;
    const auto values =
        left >= lanes ? hn::LoadU(bytes, &voxels[x]) : hn::LoadN(bytes, &voxels[x], left);
    words[x / 64] |= hn::BitsFromMask(bytes, hn::Ne(values, hn::Zero(bytes))) << (x % 64);
  }
}

std::int64_t count_common(const Word* a, const Word* b, std::size_t count) {
  const hn::ScalableTag<Word> words;
  const std::size_t lanes = hn::Lanes(words);
  auto sums = hn::Zero(words);
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    sums = hn::Add(sums,
                   hn::PopulationCount(hn::And(hn::LoadU(words, a + i), hn::LoadU(words, b + i))));
  }
  Word total = hn::ReduceSum(words, sums);
  for (; i < count; ++i) total += hwy::PopCount(a[i] & b[i]);
  return static_cast<std::int64_t>(total);
}

}  // namespace
}  // namespace lithify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify {

HWY_EXPORT(pack_row);
HWY_EXPORT(count_common);

PackedMask::PackedMask(const Mask& mask)
    : shape_(mask.shape()), words_(shape_.z * words_per_slice() + 1) {
  if (mask.channels() != 1 || shape_.size() == 0) {
    throw std::logic_error("a mask needs voxels and exactly one channel");
  }
  const auto voxels = mask.values<std::uint8_t>();
  std::atomic<std::int64_t> pores = 0;
  const auto pack_rows = [&](Range rows) {
    for (std::int64_t i = rows.begin; i < rows.end; ++i) {
      HWY_DYNAMIC_DISPATCH(pack_row)(voxels.subspan(i * shape_.x, shape_.x),
                                     &words_[i * words_per_row()]);
    }
    const Word* const packed = row(0, rows.begin);
    pores += count_common_bits(packed, packed, rows.size() * words_per_row());
  };
  parallel_blocks(shape_.z * shape_.y, pack_rows, divide_up(1 << 18, shape_.x));
  pore_count_ = pores;
}

std::int64_t count_common_bits(const PackedMask::Word* a, const PackedMask::Word* b,
                               std::int64_t words) {
  return HWY_DYNAMIC_DISPATCH(count_common)(a, b, words);
}

}  // namespace lithify
#endif
