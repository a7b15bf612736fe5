#include "lithify/synthesis/solid/generator.h"

#include "lithify/core/check.h"
#include "lithify/core/memory.h"
#include "lithify/core/parallel.h"
#include "lithify/image/values.h"
#include "lithify/synthesis/solid/calibration.h"
#include "lithify/synthesis/solid/passage.h"

namespace lithify::solid {
namespace {

/// A block's planes stay in a core's cache, and it is deep enough to pay for packing its grains.
constexpr Shape largest_block{64, 40, 112};
constexpr double slab_bytes = 3e8;

const Recipe& recipe_of(const Model& model) {
  if (!model.solid) throw std::logic_error("a model of another engine was given to the solid one");
  return *model.solid;
}

/// Even parts, each a multiple of `unit` but the last.
std::vector<Range> split_range(Range range, std::int64_t longest, std::int64_t unit) {
  const std::int64_t length =
      unit * divide_up(divide_up(range.size(), divide_up(range.size(), longest)), unit);
  std::vector<Range> parts;
  for (auto begin = range.begin; begin < range.end; begin += length)
    parts.push_back({begin, std::min(begin + length, range.end)});
  return parts;
}

Range rounded_up(Range range, std::int64_t unit) {
  return {range.begin, range.begin + unit * divide_up(range.size(), unit)};
}

void shift_porosity(Recipe& recipe, const Tensors& weights, double porosity) {
  if (!recipe.pore_phase) {
    throw InputError(
        "--porosity needs a model with one phase for its pores. Train one with --pore VALUE");
  }
  check_range("--porosity", porosity, 0.001, 0.999);
  const double scale = (1 - porosity) / (1 - recipe.phases[*recipe.pore_phase].share);
  for (Phase& phase : recipe.phases) phase.share *= scale;
  recipe.phases[*recipe.pore_phase].share = porosity;
  sample_fields(recipe, Perceptron(phase_network_size(recipe), weights.at(phase_weights).values),
                2000)
      .set_levels(recipe);
}

template <class T>
void write_row(const Recipe& recipe, const Canvas& canvas, std::int64_t y, std::span<T> values) {
  const std::uint8_t* const phases = &canvas.phases[y * canvas.fields.width()];
  if (!canvas.shades) {
    std::array<T, most_labels> labels{};
    std::ranges::transform(recipe.phases, labels.begin(),
                           [](const Phase& phase) { return static_cast<T>(phase.centre[0]); });
    for (std::size_t x = 0; x < values.size(); ++x) values[x] = labels[phases[x]];
    return;
  }
  const std::int64_t channels = recipe.channels();
  for (std::int64_t x = 0; x * channels < std::ssize(values); ++x) {
    for (std::int64_t c = 0; c < channels; ++c) {
      const float shade = canvas.shades->row(phases[x] * channels + c, y)[x];
      values[x * channels + c] = static_cast<T>(recipe.phases[phases[x]].tones[c].level_at(shade));
    }
  }
}

}  // namespace

void check_hardware(const Hardware& hardware) {
  if (hardware.device == Device::cuda) {
    throw InputError("the solid engine runs on the CPU, so it cannot take --device cuda");
  }
  if (hardware.precision != Precision::fastest && hardware.precision != Precision::float32) {
    throw InputError("the solid engine computes in float32. Leave --precision out");
  }
}

Generator::Generator(const Model& model, const VolumeOptions& options)
    : recipe_(recipe_of(model)),
      layout_{.channels = recipe_.channels(),
              .type = model.images.type,
              .voxel_size = model.images.voxel_size},
      painter_(recipe_, model.weights),
      period_(options.period) {
  if (period_ != Shape()) check_period(recipe_.scales, period_);
  if (options.through && period_ != Shape()) {
    throw InputError("a real section does not wrap round, so --through goes without --periodic");
  }
  if (options.porosity) shift_porosity(recipe_, model.weights, *options.porosity);
  if (options.through) {
    passage_ =
        std::make_unique<Passage>(*options.through, options.through_z, recipe_, model, painter_);
  }
}

Generator::~Generator() = default;

void Generator::fill_block(const Box& block, RandomKey key, const Box& whole, Image& image) const {
  const Box box{block.z, rounded_up(block.y, Patch::strip_height), rounded_up(block.x, 16)};
  Fields fields(recipe_.scales, box, key, period_);
  Canvas canvas(recipe_, box.y.size(), box.x.size());
  std::optional<Passage::Correction> correction;
  if (passage_) correction = passage_->correction_for(box, key);
  for (std::int64_t z = box.z.begin; z < box.z.end; ++z) {
    fields.draw(z, canvas.inputs);
    painter_.find_fields(canvas);
    if (correction) correction->bend_fields(z, canvas);
    painter_.finish(recipe_, canvas);
    if (correction) correction->bend_shades(z, canvas);
    image.slice(z - whole.z.begin).visit([&](auto values) {
      for (std::int64_t y = block.y.begin; y < block.y.end; ++y) {
        const std::int64_t first =
            (y - whole.y.begin) * whole.x.size() + block.x.begin - whole.x.begin;
        write_row(recipe_, canvas, y - block.y.begin,
                  values.subspan(first * layout_.channels, block.x.size() * layout_.channels));
      }
    });
  }
}

Image Generator::part(const Box& box, RandomKey key) const {
  constexpr std::int64_t furthest = 1'000'000'000;
  for (const Axis axis : all_axes) {
    for (const std::int64_t end : {box[axis].begin, box[axis].end})
      check_range("a coordinate", end, -furthest, furthest);
  }
  ImageLayout layout = layout_;
  layout.shape = {box.z.size(), box.y.size(), box.x.size()};
  check_memory(std::format("a slab of {}", to_string(layout.shape)), layout.approximate_bytes());
  Image image(layout);
  std::vector<Box> blocks;
  for (const Range z : split_range(box.z, largest_block.z, 1)) {
    for (const Range y : split_range(box.y, largest_block.y, Patch::strip_height)) {
      for (const Range x : split_range(box.x, largest_block.x, 16)) blocks.push_back({z, y, x});
    }
  }
  parallel_for(std::ssize(blocks), [&](std::int64_t i) { fill_block(blocks[i], key, box, image); });
  if (passage_) passage_->insert_section(box, image);
  return image;
}

void Generator::generate(const Box& box, RandomKey key, const Receiver& receive) const {
  ImageLayout slice = layout_;
  slice.shape = {1, box.y.size(), box.x.size()};
  const std::int64_t depth =
      std::clamp<double>(slab_bytes / slice.approximate_bytes(), 1, largest_block.z);
  for (const Range z : split_range(box.z, depth, 1)) {
    receive(part({z, box.y, box.x}, key), static_cast<double>(z.end - box.z.begin) / box.z.size());
  }
}

}  // namespace lithify::solid
