// The size of the slabs changes no result. Each image's first slices would mislead on their own.

#include <cmath>

#include "lithify/io/volume_writer.h"
#include "lithify/workflow/info.h"
#include "lithify/workflow/measure.h"
#include "tests/support.h"

namespace lithify {
namespace {

using testing::HasSubstr;

constexpr Shape shape{23, 30, 70};
constexpr std::int64_t last_z = shape.z - 1;

/// Smooth, and brighter with depth.
double gray(std::int64_t z, std::int64_t y, std::int64_t x) {
  return 60 + 4.0 * z + 50 * std::sin(0.3 * x + 0.2 * z) * std::cos(0.4 * y - 0.3 * z);
}

/// Pore is the commoner phase in the first slices, and the rarer one in the volume.
double two_phases(std::int64_t z, std::int64_t y, std::int64_t x) {
  return gray(z, y, x) < 80 ? 0 : 255;
}

Image rock() { return draw({.shape = shape}, two_phases); }

/// Gives what `run` gives for one slab, and expects the same for slabs of 1 slice and of several.
template <class Run>
auto same_in_any_slabs(SampleOptions options, const Run& run) {
  auto whole = run(options);
  for (const std::int64_t slices : {1, 2, 7, 20}) {
    options.slab_bytes = slices * shape.slice_size();
    EXPECT_EQ(run(options), whole) << "in slabs of " << options.slab_bytes << " bytes";
  }
  return whole;
}

class Slabs : public InTemporaryFolder {
 protected:
  std::filesystem::path saved(const Image& image, const std::string& name = "rock.npy") {
    write_image(folder / name, image, Overwrite::yes);
    return folder / name;
  }

  /// The JSON of measure and info, or the refusal.
  static std::string measured(const std::filesystem::path& path, MeasureOptions options = {}) {
    return same_in_any_slabs(options.sample, [&](const SampleOptions& sample) -> std::string {
      options.sample = sample;
      try {
        return to_json(measure(path, options)) + to_json(image_info(path, sample));
      } catch (const InputError& error) {
        return error.what();
      }
    });
  }
};

TEST_F(Slabs, ChangeNoCount) {
  const auto path = saved(rock(), "rock.tif");
  for (const std::int64_t max_lag : {0, 4, 7, 8, 128}) {
    EXPECT_THAT(measured(path, {.max_lag = max_lag}), HasSubstr("value 0, the rarer"));
  }
  EXPECT_THAT(measured(path, {.sample = {.kind = StackKind::sections}}), HasSubstr("sections"));
  EXPECT_THAT(measured(path, {.sample = {.region = parse_region("3:20,5:30,1:66")}}),
              HasSubstr("value 0"));
}

TEST_F(Slabs, OfAFolderOrAMaskMeasureAsThoseOfAnArray) {
  const Mask pores = segment(rock()).pores;
  const MeasureResult expected = measure(saved(pores));
  std::filesystem::create_directory(folder / "slices");
  for (std::int64_t z = 0; z < shape.z; ++z)
    saved(rock().slice(z), std::format("slices/{}.png", z));
  for (const auto& path : {folder / "slices", saved(pores, "mask.tif")}) {
    const MeasureResult result = measure(path, {.sample = {.slab_bytes = 5 * shape.slice_size()}});
    EXPECT_EQ(result.two_point_correlation.z, expected.two_point_correlation.z);
    EXPECT_EQ(result.euler_number, expected.euler_number);
  }
}

TEST_F(Slabs, ChangeNoThreshold) {
  for (const DataType type : {DataType::uint8, DataType::int16, DataType::float32}) {
    EXPECT_THAT(measured(saved(draw({.shape = shape, .type = type}, gray))), HasSubstr("Otsu"));
  }
  const auto with_extremes = [](auto z, auto y, auto x) {
    if (y == 3 && x == 3 && z % 11 == 0) return z == 11 ? -30000.0 : 30000.0;
    return gray(z, y, x);
  };
  EXPECT_THAT(measured(saved(draw({.shape = shape, .type = DataType::int16}, with_extremes))),
              HasSubstr("without 3 extreme"));
}

TEST_F(Slabs, ChangeNothingInACore) {
  const auto in_core = [](auto z, auto y, auto x) {
    return std::hypot(y - 30.0, x - 28.0 - 0.3 * z) < 26 && z > 1 ? gray(z, y, x) : -50;
  };
  const auto path = saved(draw({.shape = {40, 60, 70}, .type = DataType::int16}, in_core));
  EXPECT_THAT(measured(path), HasSubstr("outside the sample"));
  const auto mask = saved(draw({.shape = {40, 60, 70}}, two_phases), "mask.npy");
  EXPECT_THAT(measured(path, {.sample = {.mask = mask}}), HasSubstr("the mask leaves out"));
}

TEST_F(Slabs, HideNothingInTheLastSlice) {
  const auto ending_in = [&](double value, std::int64_t channels) {
    const auto values = [&](auto z, auto y, auto x) {
      return z == last_z && y == 0 && x == 1 ? value : two_phases(z, y, x / channels);
    };
    return measured(
        saved(draw({.shape = shape, .channels = channels, .type = DataType::float32}, values)));
  };
  EXPECT_THAT(ending_in(7, 1), HasSubstr("cannot tell which"));
  EXPECT_THAT(ending_in(NAN, 1), HasSubstr("1 voxels are NaN"));
  EXPECT_THAT(ending_in(7, 3), HasSubstr("3 different channels"));
  EXPECT_THAT(ending_in(two_phases(last_z, 0, 0), 3), HasSubstr("channels are equal"));
}

TEST_F(Slabs, ShareOneReadingOfPaletteAndMask) {
  const auto layout_if_ending_in = [](OpenImage file, int last) {
    file.source =
        draw({.shape = shape}, [&](auto z, auto, auto x) { return z == last_z ? last : x % 2; });
    return same_in_any_slabs({}, [&](const SampleOptions& options) {
      const Image image = prepare_sample(file, options).source.read_all();
      return std::pair(image.type(), values_of(image).back());
    });
  };
  OpenImage mask;
  mask.is_marked_as_mask = true;
  EXPECT_EQ(layout_if_ending_in(mask, 1).first, DataType::boolean);
  EXPECT_EQ(layout_if_ending_in(mask, 2).first, DataType::uint8);
  OpenImage indexed;
  indexed.palette = {{9, 9, 9}, {80, 80, 80}, {200, 0, 0}};
  EXPECT_EQ(layout_if_ending_in(indexed, 1).second, 80);
  EXPECT_EQ(layout_if_ending_in(indexed, 2).second, 2);
}

TEST_F(Slabs, PackIntoTheWholeMask) {
  const auto words = [](const PackedMask& mask) {
    return std::pair(mask.pore_count(), std::vector(mask.row(0, 0), mask.row(shape.z, 0)));
  };
  const auto path = saved(rock());
  const auto packed = [&](const SampleOptions& options) {
    return words(pack_pores(find_pores_of(open_sample(path, options))));
  };
  EXPECT_EQ(same_in_any_slabs({}, packed), words(segment(rock()).pores));
}

TEST_F(Slabs, AreNotAllReadForAnEstimate) {
  const Image image = rock();
  std::int64_t read = 0;
  const ImageSource source(image.layout(), [&](Range slices) {
    read += slices.size();
    return image.slices(slices);
  });
  const double pores = PackedMask(segment(image).pores).pore_count();
  EXPECT_NEAR(estimate_pore_count({.source = source}), pores, 0.05 * pores);
  EXPECT_LT(read, shape.z);

  const Image one_pore =
      draw({.shape = {200, 4, 4}}, [](auto z, auto y, auto x) { return z + y + x == 0; });
  EXPECT_LE(estimate_pore_count({.source = one_pore}), 1);
}

TEST_F(Slabs, ReportProgressAndStop) {
  std::vector<double> fractions;
  const auto record = [&](const Progress& progress) {
    if (progress.stage == "Measuring") fractions.push_back(progress.fraction);
  };
  const Monitor monitor{.on_progress = record,
                        .should_stop = [&] { return fractions.size() == 2; }};
  const auto path = saved(rock());
  measure(path, {}, monitor);
  EXPECT_TRUE(fractions.empty());
  EXPECT_THROW(measure(path, {.sample = {.slab_bytes = 1}}, monitor), Cancelled);
  EXPECT_THAT(fractions, testing::ElementsAre(1.0 / shape.z, 2.0 / shape.z));
}

}  // namespace
}  // namespace lithify
