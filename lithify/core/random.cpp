// Counter-based noise: value i of a stream is a keyed hash of i, so whole vectors are drawn at
// once. Normal values come from two uniform ones by Box and Muller's transform.

#include "lithify/core/random.h"

#include <algorithm>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/core/random.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> floats;
constexpr hn::ScalableTag<std::uint32_t> words;
using Floats = hn::Vec<decltype(floats)>;
using Words = hn::Vec<decltype(words)>;

/// MurmurHash3's finaliser.
Words avalanche(Words x) {
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(words, 0x85ebca6b));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(words, 0xc2b2ae35));
  return hn::Xor(x, hn::ShiftRight<16>(x));
}

Floats uniform(std::size_t first, std::uint64_t key) {
  Words x = avalanche(hn::Iota(words, static_cast<std::uint32_t>(first + key)));
  x = avalanche(
      hn::Xor(x, hn::Set(words, static_cast<std::uint32_t>((key >> 32) + (first >> 32)))));
  const Floats whole = hn::ConvertTo(floats, hn::ShiftRight<9>(x));
  return hn::MulAdd(whole, hn::Set(floats, 0x1p-23F), hn::Set(floats, 0x1p-24F));
}

void draw_uniform(std::span<float> values, RandomKey key, std::uint64_t first) {
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(floats)) {
    hn::StoreN(uniform(first + i, key.bits()), floats, &values[i], values.size() - i);
  }
}

void draw_normal(std::span<float> values, RandomKey key) {
  const std::uint64_t radius_key = key[0].bits();
  const std::uint64_t angle_key = key[1].bits();
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(floats)) {
    const Floats square = hn::Mul(hn::Set(floats, -2), hn::Log(floats, uniform(i, radius_key)));
    const Floats angle = hn::Mul(hn::Set(floats, std::numbers::pi_v<float>), uniform(i, angle_key));
    hn::StoreN(hn::Mul(hn::Sqrt(square), hn::Cos(floats, angle)), floats, &values[i],
               values.size() - i);
  }
}

}  // namespace
}  // namespace lithify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify {

HWY_EXPORT(draw_uniform);
HWY_EXPORT(draw_normal);

void fill_uniform(std::span<float> values, RandomKey key, std::uint64_t first) {
  HWY_DYNAMIC_DISPATCH(draw_uniform)(values, key, first);
}

void fill_normal(std::span<float> values, RandomKey key) {
  HWY_DYNAMIC_DISPATCH(draw_normal)(values, key);
}

}  // namespace lithify
#endif
