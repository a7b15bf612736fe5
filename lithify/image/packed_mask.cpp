#include "lithify/image/packed_mask.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/image/packed_mask.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Word = PackedMask::Word;

HWY_INLINE Word pack_word(const std::uint8_t* voxels) {
  const hn::CappedTag<std::uint8_t, 64> bytes;
  Word solid = 0;
  for (std::size_t i = 0; i < 64; i += hn::Lanes(bytes)) {
    solid |= hn::BitsFromMask(bytes, hn::Eq(hn::LoadU(bytes, voxels + i), hn::Zero(bytes))) << i;
  }
  return ~solid;
}

void pack_rows(std::span<const std::uint8_t> voxels, std::size_t width, Word* words) {
  const std::size_t rest = width % 64;
  for (std::size_t row = 0; row < voxels.size(); row += width) {
    const std::size_t tail = row + width - rest;
    for (std::size_t i = row; i < tail; i += 64) *words++ = pack_word(&voxels[i]);
    if (rest == 0) continue;
    if (tail + 64 <= voxels.size()) {
      *words++ = pack_word(&voxels[tail]) & ((Word{1} << rest) - 1);
    } else {
      std::array<std::uint8_t, 64> padded{};
      std::copy_n(&voxels[tail], rest, padded.begin());
      *words++ = pack_word(padded.data());
    }
  }
}

std::int64_t count_common(const Word* a, const Word* b, std::size_t count) {
  const hn::ScalableTag<Word> words;
  const hn::Repartition<std::uint8_t, decltype(words)> bytes;
  const std::size_t lanes = hn::Lanes(words);
  auto sums = hn::Zero(words);
  std::size_t i = 0;
  while (i + lanes <= count) {
    // Counts are cheapest by the byte, and 31 of them fit in one.
    auto tallies = hn::Zero(bytes);
    for (const std::size_t end = std::min(count, i + 31 * lanes); i + lanes <= end; i += lanes) {
      const auto common = hn::And(hn::LoadU(words, a + i), hn::LoadU(words, b + i));
      tallies = hn::Add(tallies, hn::PopulationCount(hn::BitCast(bytes, common)));
    }
    sums = hn::Add(sums, hn::SumsOf8(tallies));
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

HWY_EXPORT(pack_rows);
HWY_EXPORT(count_common);

PackedMask::PackedMask(const Mask& mask) : PackedMask(mask, {}) {}

PackedMask::PackedMask(const ImageSource& mask, const Monitor& monitor) : shape_(mask.shape()) {
  if (mask.channels() != 1 || shape_.size() == 0) {
    throw std::logic_error("a mask needs voxels and exactly one channel");
  }
  const std::int64_t count = shape_.z * words_per_slice();
  const std::shared_ptr<std::byte> memory = allocate_bytes((count + 1) * sizeof(Word));
  Word* const words = reinterpret_cast<Word*>(memory.get());
  words[count] = 0;
  words_ = {memory, words};

  std::atomic<std::int64_t> pores = 0;
  mask.for_each_slab(monitor, "Marking the pores", [&](const Mask& slab, std::int64_t z) {
    const auto voxels = slab.values<std::uint8_t>();
    const auto pack_block = [&](Range rows) {
      const auto block = voxels.subspan(rows.begin * shape_.x, rows.size() * shape_.x);
      const std::int64_t first = z * words_per_slice() + rows.begin * words_per_row();
      HWY_DYNAMIC_DISPATCH(pack_rows)(block, shape_.x, words + first);
      pores += count_common_bits(words + first, words + first, rows.size() * words_per_row());
    };
    parallel_blocks(slab.shape().z * shape_.y, pack_block, divide_up(1 << 18, shape_.x));
  });
  pore_count_ = pores;
}

std::int64_t count_common_bits(const PackedMask::Word* a, const PackedMask::Word* b,
                               std::int64_t words) {
  return HWY_DYNAMIC_DISPATCH(count_common)(a, b, words);
}

}  // namespace lithify
#endif
