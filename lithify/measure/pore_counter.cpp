#include "lithify/measure/pore_counter.h"

#include <algorithm>
#include <utility>

#include "lithify/core/parallel.h"

namespace lithify {

PoreCounter::PoreCounter(const Shape& shape, StackKind kind, std::int64_t max_lag,
                         std::optional<SampleMask> inside)
    : inside_(std::move(inside)),
      cells_(kind),
      pore_pairs_(shape, kind, max_lag),
      sample_pairs_(shape, kind, max_lag),
      solid_pairs_(shape, kind, 1) {}

void PoreCounter::add(const Mask& pores, std::int64_t z) {
  if (!inside_) {
    const PackedMask packed(pores);
    cells_.add(packed);
    pore_pairs_.add(packed);
    return;
  }
  // One mask serves in turn as the sample, its solid and its pores.
  const SampleMask part = inside_->slices({z, z + pores.shape().z});
  Mask phase = part.draw();
  const PackedMask sample(phase);
  sample_pairs_.add(sample);
  const auto pack = [&](std::uint8_t flip) {
    parallel_for(pores.shape().z, [&](std::int64_t slice) {
      const std::uint8_t* const from = pores.slice(slice).values<std::uint8_t>().data();
      std::uint8_t* const to = phase.slice(slice).values<std::uint8_t>().data();
      for (const Run& run : part.runs(slice)) {
        const std::int64_t first = run.y * pores.shape().x + run.begin;
        std::transform(from + first, from + first + run.size(), to + first,
                       [flip](std::uint8_t is_pore) { return is_pore ^ flip; });
      }
    });
    return PackedMask(phase);
  };
  solid_pairs_.add(pack(1));
  const PackedMask packed = pack(0);
  cells_.add(packed, sample);
  pore_pairs_.add(packed);
}

PairCounts PoreCounter::pairs() const {
  if (!inside_) return pore_pairs_.counts();
  return within_sample(pore_pairs_.counts(), sample_pairs_.counts(), solid_pairs_.counts());
}

}  // namespace lithify
