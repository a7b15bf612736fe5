// Batcher's odd-even merge sort (1968), without the comparisons that the middle output does not
// depend on. Seven inputs, the commonest case, stay in registers.

#include "lithify/image/median_network.h"

#include <algorithm>
#include <array>
#include <memory>
#include <ranges>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lithify/image/median_network.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): compiles this file per CPU

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace lithify::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Rows = std::span<const std::byte* const>;
using Exchanges = std::span<const MedianNetwork::Exchange>;

template <class Vector>
HWY_INLINE void order(Vector& low, Vector& high) {
  const Vector least = hn::Min(low, high);
  high = hn::Max(low, high);
  low = least;
}

template <class T>
HWY_INLINE auto load(const std::byte* row, std::size_t first, std::size_t count) {
  const hn::ScalableTag<T> tag;
  const T* const values = reinterpret_cast<const T*>(row) + first;
  return count >= hn::Lanes(tag) ? hn::LoadU(tag, values) : hn::LoadN(tag, values, count);
}

template <class T, class Vector>
HWY_INLINE void store(Vector vector, T* values, std::size_t count) {
  const hn::ScalableTag<T> tag;
  count >= hn::Lanes(tag) ? hn::StoreU(vector, tag, values)
                          : hn::StoreN(vector, tag, values, count);
}

/// Where the vector for the values from `first` starts: the last one overlaps its neighbour.
HWY_INLINE std::size_t vector_start(std::size_t first, std::size_t lanes, std::size_t count) {
  return count < lanes ? 0 : std::min(first, count - lanes);
}

template <class T>
void median_of_seven(Rows rows, std::span<T> medians) {
  const std::size_t lanes = hn::Lanes(hn::ScalableTag<T>());
  const std::size_t count = medians.size();
  for (std::size_t first = 0; first < count; first += lanes) {
    const std::size_t i = vector_start(first, lanes, count);
    auto a = load<T>(rows[0], i, count);
    auto b = load<T>(rows[1], i, count);
    auto c = load<T>(rows[2], i, count);
    auto d = load<T>(rows[3], i, count);
    auto e = load<T>(rows[4], i, count);
    auto f = load<T>(rows[5], i, count);
    auto g = load<T>(rows[6], i, count);
    // Sorts a to d and e to g. The fourth of two sorted lists is the least of their crossed maxima.
    order(a, b);
    order(c, d);
    order(a, c);
    order(b, d);
    order(b, c);
    order(e, f);
    order(f, g);
    order(e, f);
    store(hn::Min(hn::Min(hn::Max(a, g), hn::Max(b, f)), hn::Min(hn::Max(c, e), d)), &medians[i],
          count);
  }
}

template <class T>
void median_of_many(Exchanges exchanges, Rows rows, std::span<T> medians,
                    std::vector<std::byte>& scratch) {
  const hn::ScalableTag<T> tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t count = medians.size();
  // Several vectors go through each exchange, so that one's result is stored before it is needed.
  const std::size_t tile = 4 * lanes;
  const std::size_t bytes = rows.size() * tile * sizeof(T);
  scratch.resize(bytes + HWY_MAX_BYTES);
  void* memory = scratch.data();
  std::size_t room = scratch.size();
  T* const wires = static_cast<T*>(std::align(HWY_MAX_BYTES, bytes, memory, room));

  for (std::size_t first = 0; first < count; first += tile) {
    for (std::size_t v = 0; v < tile; v += lanes) {
      const std::size_t i = vector_start(first + v, lanes, count);
      for (std::size_t row = 0; row < rows.size(); ++row) {
        hn::Store(load<T>(rows[row], i, count), tag, wires + row * tile + v);
      }
    }
    for (const auto [low, high] : exchanges) {
      for (std::size_t v = 0; v < tile; v += lanes) {
        auto a = hn::Load(tag, wires + low * tile + v);
        auto b = hn::Load(tag, wires + high * tile + v);
        order(a, b);
        hn::Store(a, tag, wires + low * tile + v);
        hn::Store(b, tag, wires + high * tile + v);
      }
    }
    for (std::size_t v = 0; v < tile; v += lanes) {
      store(hn::Load(tag, wires + rows.size() / 2 * tile + v),
            &medians[vector_start(first + v, lanes, count)], count);
    }
  }
}

void select_medians(Exchanges exchanges, DataType type, Rows rows, std::span<std::byte> medians,
                    std::vector<std::byte>& scratch) {
  with_value_type(type, [&]<class T>(T) {
    const std::span values(reinterpret_cast<T*>(medians.data()), medians.size() / sizeof(T));
    rows.size() == 7 ? median_of_seven(rows, values)
                     : median_of_many(exchanges, rows, values, scratch);
  });
}

}  // namespace
}  // namespace lithify::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lithify {

HWY_EXPORT(select_medians);

MedianNetwork::MedianNetwork(std::int64_t inputs) {
  const auto count = static_cast<std::int32_t>(inputs);
  std::vector<Exchange> sort;
  for (std::int32_t run = 1; run < count; run *= 2) {
    for (std::int32_t gap = run; gap >= 1; gap /= 2) {
      for (std::int32_t low = gap % run; low + gap < count; ++low) {
        const bool starts_pair = (low - gap % run) % (2 * gap) < gap;
        if (starts_pair && low / (2 * run) == (low + gap) / (2 * run))
          sort.push_back({low, low + gap});
      }
    }
  }
  std::vector<bool> matters(count);
  matters[count / 2] = true;
  for (const Exchange exchange : std::views::reverse(sort)) {
    if (!matters[exchange.low] && !matters[exchange.high]) continue;
    matters[exchange.low] = true;
    matters[exchange.high] = true;
    exchanges_.push_back(exchange);
  }
  std::ranges::reverse(exchanges_);
}

void MedianNetwork::apply(DataType type, std::span<const std::byte* const> rows,
                          std::span<std::byte> medians, std::vector<std::byte>& scratch) const {
  HWY_DYNAMIC_DISPATCH(select_medians)(exchanges_, type, rows, medians, scratch);
}

}  // namespace lithify
#endif
