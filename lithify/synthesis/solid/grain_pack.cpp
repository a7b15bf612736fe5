#include "lithify/synthesis/solid/grain_pack.h"

#include <array>
#include <numbers>

// Unlike Highway's AVX2 target, this one fuses no multiplications and so rounds as SSE2 does.
#ifdef __clang__  // whose clones fail to link
#define ON_WIDE_VECTORS
#else
#define ON_WIDE_VECTORS __attribute__((target_clones("avx2", "default"), flatten))
#endif

namespace lithify::solid {
namespace {

using Vector = ByAxis<float>;

constexpr int pushes = 4;
constexpr float longest_push = 0.22F;
constexpr float furthest_outside = 0.44F;  // Of its cell.
/// Cells. Pushing draws grains towards the middles of their cells, which would make porosity swing
/// by a fifth from layer to layer. Scattering them this much wider cancels that.
constexpr float scatter = 1.31F;
constexpr std::int64_t cells_in_reach = 2;

float uniform(RandomKey key) { return static_cast<float>(key.bits() >> 40) * 0x1p-24F; }

/// Each grain's centre from the corner of its cell, one list for each axis. Loops run through whole
/// layers, so that they are long; what they leave near the sides is never used.
class Centres {
 public:
  explicit Centres(const Box& cells)
      : cells_(cells), strides_{cells.y.size() * cells.x.size(), cells.x.size(), 1} {
    for (const Axis axis : all_axes) parts_[axis].resize(cells.z.size() * strides_.z);
  }

  /// Calls `visit(cell, index)` for the cells that are at least `margin` inside.
  template <class Visit>
  void for_cells(std::int64_t margin, Visit visit) const {
    for (auto z = margin; z < cells_.z.size() - margin; ++z) {
      for (auto y = margin; y < cells_.y.size() - margin; ++y) {
        for (auto x = margin; x < cells_.x.size() - margin; ++x) {
          visit(ByAxis<std::int64_t>{cells_.z.begin + z, cells_.y.begin + y, cells_.x.begin + x},
                z * strides_.z + y * strides_.y + x);
        }
      }
    }
  }

  float& at(Axis axis, std::int64_t index) { return parts_[axis][index]; }

  /// Leaves one more cell at each side invalid than the push before it.
  ON_WIDE_VECTORS void push_apart(std::int64_t margin) {
    constexpr float wanted = 1.2F;
    constexpr float stiffness = 0.36F;
    ByAxis<std::vector<float>> moved = parts_;
    for_runs(margin, [&](std::int64_t first, std::int64_t count) {
      ByAxis<Run> push{};
      for_neighbours(first, count, [&](std::int64_t i, float z, float y, float x, float square) {
        const float strength = stiffness * std::max(wanted / std::sqrt(square + 1e-9F) - 1, 0.0F);
        push.z[i] -= strength * z;
        push.y[i] -= strength * y;
        push.x[i] -= strength * x;
      });
      for (const Axis axis : all_axes) {
        for (std::int64_t i = 0; i < count; ++i) {
          float& place = moved[axis][first + i];
          place = std::clamp(place + std::clamp(push[axis][i], -longest_push, longest_push),
                             -furthest_outside, 1 + furthest_outside);
        }
      }
    });
    parts_ = std::move(moved);
  }

  /// Half the mean distance to the four nearest.
  ON_WIDE_VECTORS std::vector<float> radii(std::int64_t margin) const {
    std::vector<float> result(parts_.x.size());
    for_runs(margin, [&](std::int64_t first, std::int64_t count) {
      std::array<Run, 4> nearest;
      for (Run& run : nearest) run.fill(9);
      for_neighbours(first, count, [&](std::int64_t i, float, float, float, float square) {
        for (Run& run : nearest) {
          const float kept = run[i];
          run[i] = kept < square ? kept : square;
          square = kept < square ? square : kept;
        }
      });
      for (std::int64_t i = 0; i < count; ++i) {
        float sum = 0;
        for (const Run& run : nearest) sum += std::sqrt(run[i]);
        result[first + i] = std::min(sum / 8, largest_grain_radius);
      }
    });
    return result;
  }

 private:
  static constexpr std::int64_t run_length = 256;
  using Run = std::array<float, run_length>;

  template <class Visit>
  void for_runs(std::int64_t margin, Visit visit) const {
    const std::int64_t skipped = margin * (strides_.y + 1);
    for (auto z = margin; z < cells_.z.size() - margin; ++z) {
      const std::int64_t end = (z + 1) * strides_.z - skipped;
      for (auto first = z * strides_.z + skipped; first < end; first += run_length)
        visit(first, std::min(run_length, end - first));
    }
  }

  /// Calls `visit(i, z, y, x, squared length)` with the way from each grain to its 26 neighbours.
  template <class Visit>
  void for_neighbours(std::int64_t first, std::int64_t count, Visit visit) const {
    const ByAxis<const float*> own{&parts_.z[first], &parts_.y[first], &parts_.x[first]};
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      const ByAxis<int> step{neighbour / 9 - 1, neighbour / 3 % 3 - 1, neighbour % 3 - 1};
      const std::int64_t away = step.z * strides_.z + step.y * strides_.y + step.x;
      for (std::int64_t i = 0; i < count && away != 0; ++i) {
        const float z = static_cast<float>(step.z) + own.z[i + away] - own.z[i];
        const float y = static_cast<float>(step.y) + own.y[i + away] - own.y[i];
        const float x = static_cast<float>(step.x) + own.x[i + away] - own.x[i];
        visit(i, z, y, x, z * z + y * y + x * x);
      }
    }
  }

  Box cells_;
  ByAxis<std::int64_t> strides_;
  ByAxis<std::vector<float>> parts_;
};

Vector random_direction(RandomKey key) {
  const float z = 2 * uniform(key[0]) - 1;
  const float angle = 2 * std::numbers::pi_v<float> * uniform(key[1]);
  const float rest = std::sqrt(1 - z * z);
  return {z, rest * std::sin(angle), rest * std::cos(angle)};
}

}  // namespace

std::vector<Grain> pack_grains(const ByAxis<Ruler>& rulers, const Box& box, RandomKey key) {
  constexpr std::int64_t margin = pushes + 1;
  Box cells;
  for (const Axis axis : all_axes) {
    cells[axis] = {rulers[axis].cell_at(box[axis].begin) - cells_in_reach - margin,
                   rulers[axis].cell_at(box[axis].end - 1) + 1 + cells_in_reach + margin};
  }
  const auto key_of = [&](const ByAxis<std::int64_t>& cell) {
    return key[rulers.z.wrapped(cell.z)][rulers.y.wrapped(cell.y)][rulers.x.wrapped(cell.x)];
  };
  Centres centres(cells);
  centres.for_cells(0, [&](const auto& cell, std::int64_t index) {
    std::uint64_t bits = key_of(cell).bits();
    for (const Axis axis : all_axes) {
      centres.at(axis, index) =
          0.5F + scatter * (static_cast<float>(bits & 0xfffff) * 0x1p-20F - 0.5F);
      bits >>= 20;
    }
  });
  for (int push = 1; push <= pushes; ++push) centres.push_apart(push);
  const std::vector<float> radii = centres.radii(margin);

  std::vector<Grain> grains;
  centres.for_cells(margin, [&](const auto& cell, std::int64_t index) {
    const RandomKey own = key_of(cell);
    Grain grain{.voxel = {},
                .offset = {},
                .normal = random_direction(own[0]),
                .radius = radii[index],
                .label = (2 * uniform(own[1]) - 1) * std::numbers::sqrt3_v<float>};
    for (const Axis axis : all_axes) {
      // Within a period, so that every copy of a grain is rounded alike.
      const Ruler& ruler = rulers[axis];
      const std::int64_t inside = ruler.wrapped(cell[axis]);
      const double position = (inside + double{centres.at(axis, index)}) * ruler.step;
      grain.offset[axis] = static_cast<float>(position - std::floor(position));
      grain.voxel[axis] =
          std::llround(std::floor(position)) + std::llround((cell[axis] - inside) * ruler.step);
    }
    grains.push_back(grain);
  });
  return grains;
}

}  // namespace lithify::solid
