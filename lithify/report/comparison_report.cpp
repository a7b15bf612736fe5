#include "lithify/report/comparison_report.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "lithify/image/crop.h"
#include "lithify/image/known_spacing.h"
#include "lithify/report/page.h"
#include "lithify/report/pictures.h"

namespace lithify {
namespace {

Image middle_of(const Rock& rock, const Shape& limit) {
  const ImageSource sections_or_volume =
      rock.kind == StackKind::volume ? rock.values : cut_sections(rock.values, Plane::xy, 12);
  const Shape whole = sections_or_volume.shape();
  Region region;
  for (const Axis axis : all_axes) {
    const std::int64_t length = std::min(along(limit, axis), along(whole, axis));
    const std::int64_t start = (along(whole, axis) - length) / 2;
    along(region, axis) = Range{start, start + length};
  }
  return crop(sections_or_volume, region).read_all();
}

}  // namespace

std::string comparison_report(std::string_view summary, const Rock& real,
                              std::span<const Rock> synthetic, const ProfileOptions& options) {
  // Shades hardly compress, so fewer of them are kept.
  const bool shows_values = options.has_shades || !options.phases.empty();
  const std::int64_t channels = std::min<std::int64_t>(real.values.channels(), 3);
  std::int64_t edge = options.has_shades ? std::cbrt(3e6 / channels) : 200;
  const std::size_t shown = std::min<std::size_t>(synthetic.size(), options.has_shades ? 2 : 4);
  const Shape first = synthetic.front().values.shape();
  edge = std::min(edge, std::max({first.z, first.y, first.x}));

  Page page("comparison");
  page.add_json("summary", summary);
  Colouring colouring;
  nlohmann::json views = nlohmann::json::array();
  for (std::size_t i = 0; i <= shown; ++i) {
    const Rock& rock = i == 0 ? real : synthetic[i - 1];
    const Image middle = middle_of(rock, {edge, edge, edge});
    if (i == 0) colouring = colouring_of(middle);
    if (rock.pores)
      page.add_bytes(std::format("pores-{}", i), mark_pores(middle, *rock.pores).bytes());
    if (shows_values)
      page.add_bytes(std::format("shades-{}", i), shades_of(middle, colouring).bytes());
    const auto [z, y, x] = middle.shape();
    const Spacing spacing = known_spacing(middle.voxel_size(), rock.kind).value_or(Spacing());
    views.push_back(
        {{"shape", {z, y, x}},
         {"spacing", options.in_micrometres ? std::vector{spacing.z, spacing.y, spacing.x}
                                            : std::vector(3, 1.0)},
         {"unit", options.in_micrometres ? "µm" : "voxels"},
         {"hasPores", rock.pores.has_value()},
         {"channels", shows_values ? channels : 0}});
  }
  page.add_json("views", views.dump());
  for (const std::string_view script : {"rock", "block", "charts", "main"}) {
    page.add_script(std::format("comparison_{}.js", script));
  }
  return page.html();
}

}  // namespace lithify
