// Each slice gets its own rim, so a plug may lean or drift. One in which none is found takes that
// of the nearest slice.

#include "lithify/image/outside.h"

#include <algorithm>
#include <cmath>

#include "lithify/core/parallel.h"
#include "lithify/image/margins.h"
#include "lithify/image/plug.h"
#include "lithify/image/stacking.h"

namespace lithify {
namespace {

struct Slice {
  std::optional<Plug> plug{};
  SampleMask::Runs runs{};
  bool is_bare = false;  ///< Far less rock than the others is in it.

  double area() const { return static_cast<double>(area_of(runs)); }
  bool shows_rock() const { return plug && plug->shows_rock; }
};

Shades shades_at(const ImageSource& source, std::int64_t z) {
  return Shades(source.read({z, z + 1}));
}

struct Probe {
  std::int64_t z = 0;
  std::optional<Plug> plug{};
  bool is_gray = false;
  bool has_margins = false;
};

std::vector<Probe> probe_slices(const ImageSource& source) {
  const std::vector<std::int64_t> places = spread_evenly(source.shape().z, 5);
  std::vector<Probe> probes(places.size());
  parallel_for(std::ssize(probes), [&](std::int64_t i) {
    const Shades shades = shades_at(source, places[i]);
    const bool is_gray = LayerView(shades, {}).is_gray();
    probes[i] = {places[i], find_plug(shades), is_gray,
                 is_gray && area_of(runs_within_margins(shades)) < shades.shape().size()};
  });
  return probes;
}

/// Two slices show a plug, or one does and the others do not contradict it.
bool has_plug(const ImageSource& source, const std::vector<Probe>& probes) {
  std::optional<Rim> first;
  for (const Probe& probe : probes) {
    const std::optional<Plug>& plug = probe.plug;
    if (!plug || !plug->shows_rock) continue;
    if (first) return true;
    first = plug->rim;
  }
  if (!first || !first->circle) return first && probes.size() <= 2;
  return std::ranges::none_of(probes, [&](const Probe& probe) {
    return fit_of(shades_at(source, probe.z), *first) == RimFit::overflowing;
  });
}

/// Two slices have margins, or a stack of noisy slices ends in a blank one.
bool has_margins(const ImageSource& source, const std::vector<Probe>& probes) {
  if (std::ranges::count_if(probes, &Probe::has_margins) >= (probes.size() > 2 ? 2 : 1))
    return true;
  const auto gray = std::ranges::find_if(probes, &Probe::is_gray);
  if (probes.size() == 1 || gray == probes.end()) return false;
  const auto is_blank = [&](std::int64_t z) {
    const auto probe = std::ranges::find(probes, z, &Probe::z);
    if (probe != probes.end() && probe->is_gray) return false;
    return runs_within_margins(shades_at(source, z)).empty();
  };
  return (is_blank(0) || is_blank(source.shape().z - 1)) && is_noisy(shades_at(source, gray->z));
}

std::optional<SampleMask> unless_trivial(SampleMask mask) {
  if (mask.count() == 0 || mask.count() == mask.shape().size()) return std::nullopt;
  return mask;
}

FoundSample within_margins(const ImageSource& source, const Monitor& monitor) {
  std::vector<SampleMask::Runs> runs(source.shape().z);
  source.for_each_slab(monitor, "Finding the sample", [&](const Image& slab, std::int64_t first) {
    parallel_for(slab.shape().z, [&](std::int64_t z) {
      runs[first + z] = runs_within_margins(Shades(slab.slice(z)));
    });
  });
  return {unless_trivial({source.shape(), std::move(runs)})};
}

std::vector<Slice> search_slices(const ImageSource& source, const Monitor& monitor) {
  constexpr std::int64_t followers = 32;
  std::vector<Slice> slices(source.shape().z);
  const auto search = [&](const Image& pixels, std::int64_t z) {
    const Shades shades(pixels);
    const std::optional<Plug> leader = slices[z - z % followers].plug;
    Slice& slice = slices[z];
    slice.plug = leader && leader->shows_rock ? follow_plug(shades, *leader) : find_plug(shades);
    if (slice.plug) slice.runs = runs_inside(shades, slice.plug->rim);
  };
  source.for_each_slab(monitor, "Finding the sample", [&](const Image& slab, std::int64_t first) {
    for (const bool leaders : {true, false}) {
      parallel_for(slab.shape().z, [&](std::int64_t z) {
        if (((first + z) % followers == 0) == leaders) search(slab.slice(z), first + z);
      });
    }
  });
  return slices;
}

/// Those whose rim is likely the plug's: not that of a sleeve, nor one round a few pores.
std::vector<std::int64_t> sure_slices(const std::vector<Slice>& slices) {
  std::vector<double> areas;
  for (const Slice& slice : slices) {
    if (slice.shows_rock()) areas.push_back(slice.area());
  }
  if (areas.empty()) return {};
  // An inner rim is missed more often than imagined.
  std::ranges::sort(areas);
  const double usual = areas[areas.size() / 4];
  std::vector<std::int64_t> sure;
  for (std::int64_t z = 0; z < std::ssize(slices); ++z) {
    const Slice& slice = slices[z];
    const bool is_exact = slice.plug && slice.plug->rim.margin == 0 && slice.area() >= 0.9 * usual;
    if ((slice.shows_rock() || is_exact) && slice.area() <= 1.05 * usual) sure.push_back(z);
  }
  return sure;
}

void borrow_rim(const Shades& shades, const Rim& rim, Slice& slice) {
  std::optional<Rim> own;
  if (slice.plug && slice.plug->shows_rock) own = slice.plug->rim;
  if (own && !rim.circle) return;
  const RimFit fit = fit_of(shades, rim, own);
  if (fit == RimFit::empty && own && own->layer.kind == rim.layer.kind) return;
  if (fit != RimFit::overflowing) {
    slice.runs = runs_inside(shades, rim);
    slice.is_bare = fit == RimFit::empty;
  } else if (!slice.plug) {
    std::ranges::copy(SampleMask(shades.shape()).runs(0), std::back_inserter(slice.runs));
  }
}

FoundSample within_plug(const ImageSource& source, const Monitor& monitor) {
  std::vector<Slice> slices = search_slices(source, monitor);
  const std::vector<std::int64_t> sure = sure_slices(slices);
  if (sure.empty()) return {};
  for (std::int64_t z = 0; z < std::ssize(slices); ++z) {
    const std::int64_t nearest =
        std::ranges::min(sure, {}, [&](std::int64_t other) { return std::abs(other - z); });
    const std::optional<Plug>& plug = slices[nearest].plug;
    if (nearest == z || !plug) continue;
    monitor.stop_if_asked();
    borrow_rim(shades_at(source, z), plug->rim, slices[z]);
  }
  // Between two parts of the plug, a bare slice is a fracture.
  std::vector<SampleMask::Runs> runs(slices.size());
  for (std::int64_t z = 0; z < std::ssize(slices); ++z) {
    const bool is_past_an_end = slices[z].is_bare && (z < sure.front() || z > sure.back());
    if (!is_past_an_end) runs[z] = std::move(slices[z].runs);
  }
  const auto hollows = std::ranges::count_if(
      slices, [](const Slice& slice) { return slice.plug && slice.plug->rim.has_hollow; });
  return {unless_trivial({source.shape(), std::move(runs)}), 10 * hollows >= std::ssize(sure)};
}

}  // namespace

FoundSample find_sample(const ImageSource& source, const Monitor& monitor) {
  const std::vector<Probe> probes = probe_slices(source);
  if (has_plug(source, probes)) return within_plug(source, monitor);
  return has_margins(source, probes) ? within_margins(source, monitor) : FoundSample();
}

}  // namespace lithify
