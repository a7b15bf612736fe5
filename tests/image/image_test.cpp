#include <cmath>
#include <limits>
#include <numeric>

#include "lithify/image/crop.h"
#include "lithify/image/median.h"
#include "lithify/image/resample.h"
#include "lithify/image/segmentation.h"
#include "lithify/image/stack_kind.h"
#include "lithify/image/threshold.h"
#include "lithify/image/values.h"
#include "tests/support.h"

namespace lithify {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

double mean(const Image& image) {
  const std::vector<double> values = values_of(image);
  return std::reduce(values.begin(), values.end()) / values.size();
}

TEST(Values, CountsFewValuesAcrossBlocks) {
  const Image image =
      draw({.shape = {3, 300, 300}, .type = DataType::int16},
           [](auto z, auto y, auto x) { return z * y * x == 2 * 299 * 299 ? -7 : 5; });
  EXPECT_THAT(count_values(image, 2),
              ElementsAre(testing::FieldsAre(-7, 1), testing::FieldsAre(5, 269'999)));
  EXPECT_EQ(two_values(image), (std::array{-7.0, 5.0}));
  EXPECT_FALSE(two_values(image.slice(0)));
  EXPECT_FALSE(two_values(draw(image.layout(), [](auto z, auto, auto) { return z; })));
  EXPECT_FALSE(two_values(row_of({1, nan}, DataType::float32)));
}

TEST(Values, RangeLeavesOutUndefinedValues) {
  const Image image = row_of({nan, 3, -2, HUGE_VAL}, DataType::float64);
  EXPECT_THAT(value_range(image), ElementsAre(-2, 3));
  EXPECT_EQ(count_undefined(image), 2);
  EXPECT_THAT(to_float32(row_of({65535}, DataType::uint16)).values<float>(), ElementsAre(65535));
}

TEST(Crop, TakesBoxesAndChannels) {
  const Image image = draw({.shape = {3, 4, 5}, .channels = 2, .type = DataType::uint16},
                           [](auto z, auto y, auto x) { return 100 * z + 10 * y + x; });
  const Image part = crop(image, parse_region("1:3,2:3,3:5"));
  EXPECT_THAT(values_of(channel(part, 1)), ElementsAre(127, 129, 227, 229));
  EXPECT_THAT(refusal([&] { crop(image, parse_region("0:5,:")); }), HasSubstr("y range 0:5"));
  EXPECT_THROW(channel(image, 2), InputError);
}

Image median_by_sorting(const Image& image, double radius) {
  const std::vector<double> values = values_of(image);
  const Shape shape = image.shape();
  const std::int64_t channels = image.channels();
  const auto inside = [](std::int64_t i, std::int64_t length) {
    return std::clamp<std::int64_t>(i, 0, length - 1);
  };
  const auto reach = static_cast<int>(radius);
  return draw(image.layout(), [&](auto z, auto y, auto x) {
    std::vector<double> ball;
    for (int dz = -reach; dz <= reach; ++dz) {
      for (int dy = -reach; dy <= reach; ++dy) {
        for (int dx = -reach; dx <= reach; ++dx) {
          if (dz * dz + dy * dy + dx * dx > radius * radius) continue;
          const auto row = inside(z + dz, shape.z) * shape.y + inside(y + dy, shape.y);
          ball.push_back(values[(row * shape.x + inside(x / channels + dx, shape.x)) * channels +
                                x % channels]);
        }
      }
    }
    std::ranges::sort(ball);
    return ball[ball.size() / 2];
  });
}

TEST(Median, EqualsSortingForEveryTypeAndRadius) {
  for (const DataType type : all_data_types) {
    for (const double radius : {0.0, 1.0, 1.5, 2.0, 3.2}) {
      for (const ImageLayout& layout :
           {ImageLayout{{5, 4, 131}, 1, type}, ImageLayout{{2, 3, 1}, 3, type}}) {
        const Image image = noise(layout);
        EXPECT_TRUE(values_of(median_filter(image, radius)) ==
                    values_of(median_by_sorting(image, radius)))
            << to_string(type) << " radius " << radius;
      }
    }
  }
}

TEST(Median, PartsWithAHaloEqualTheWhole) {
  for (const std::int64_t levels : {2, 100}) {
    const Image image = noise({.shape = {9, 6, 20}}, levels);
    EXPECT_EQ(values_of(median_filter(image.slices({1, 8}), 2, {2, 5})),
              values_of(median_filter(image, 2).slices({3, 6})));
  }
  EXPECT_THROW(median_filter(row_of({1, nan}, DataType::float32), 1), InputError);
  EXPECT_THROW(median_filter(row_of({1}), -1), InputError);
}

TEST(Downsample, AveragesBlocksAndScalesThePixel) {
  const Image image = draw({.shape = {1, 3, 5}, .channels = 2, .voxel_size = {1, 2, 3}},
                           [](auto, auto y, auto x) { return 20 * y + x; });
  const Image half = downsample(image, 2);
  EXPECT_THAT(values_of(half), ElementsAre(11, 12, 15, 16));
  EXPECT_EQ(half.voxel_size(), (VoxelSize{1, 4, 6}));
  EXPECT_THROW(downsample(image, 4), InputError);
}

Image blobs(Shape shape, std::int64_t slice_step = 1) {
  return draw({.shape = shape}, [&](auto z, auto y, auto x) {
    double waves = 0;
    for (int wave = 0; wave < 12; ++wave) {
      const auto rate = [&](int axis) {
        return (RandomKey(wave)[axis].below(1001) - 500) / 1200.0;
      };
      waves += std::cos(rate(0) * z * slice_step + rate(1) * y + rate(2) * x + wave);
    }
    return waves > 2 ? 10 : 200;
  });
}

TEST(Downsample, KeepsTwoValuesAndTheirShares) {
  const Image image = blobs({2, 120, 120});
  for (const std::int64_t factor : {2, 3, 4}) {
    const Image small = downsample(image, factor);
    EXPECT_EQ(two_values(small), two_values(image));
    EXPECT_NEAR(mean(mask_between(small, 10, 10)), mean(mask_between(image, 10, 10)), 0.003);
  }
}

TEST(StackKind, TellsVolumesFromSections) {
  EXPECT_EQ(detect_stack_kind(blobs({30, 60, 60})), StackKind::volume);
  EXPECT_EQ(detect_stack_kind(blobs({2, 60, 60})), StackKind::volume);
  EXPECT_EQ(detect_stack_kind(blobs({30, 60, 60}, 37)), StackKind::sections);
  EXPECT_EQ(detect_stack_kind(noise({.shape = {30, 60, 60}})), StackKind::sections);
  const Image layers = draw({.shape = {20, 9, 9}}, [](auto z, auto, auto) { return z / 7; });
  EXPECT_EQ(detect_stack_kind(layers), StackKind::volume);
}

std::vector<double> pores_of(const Image& image, const PoreRule& rule = {}) {
  return values_of(segment(image, rule).pores);
}

TEST(Segment, TakesTrueOrTheRarerValue) {
  EXPECT_THAT(pores_of(row_of({1, 1, 0}, DataType::boolean)), ElementsAre(1, 1, 0));
  EXPECT_THAT(pores_of(row_of({1, 1, 0})), ElementsAre(0, 0, 1));
  EXPECT_THAT(pores_of(row_of({0, 255, 0})), ElementsAre(0, 1, 0));
}

TEST(Segment, FollowsTheUser) {
  const Image labels = row_of({0.1, 5, 9}, DataType::float32);
  EXPECT_THAT(pores_of(labels, {.pore = 0.1}), ElementsAre(1, 0, 0));
  EXPECT_THAT(pores_of(labels, {.pore = PoreShade::bright}), ElementsAre(0, 0, 1));
  EXPECT_THAT(pores_of(labels, {.threshold = 5}), ElementsAre(1, 1, 0));
  EXPECT_THAT(pores_of(row_of({4, 5, 6}), {PoreShade::bright, 5}), ElementsAre(0, 0, 1));
  EXPECT_THAT(pores_of(row_of({0, 255}), {.threshold = -3}), ElementsAre(0, 0));
}

TEST(Segment, AsksRatherThanGuesses) {
  const auto refusal_of = [](const Image& image, const PoreRule& rule = {}) {
    return refusal([&] { segment(image, rule); });
  };
  EXPECT_THAT(refusal_of(row_of({0, 1})), HasSubstr("--pore"));
  EXPECT_THAT(refusal_of(row_of({0, 1, 1, 1, 2})), HasSubstr("--pore"));
  EXPECT_THAT(refusal_of(row_of({7, 7})), HasSubstr("blank"));
  EXPECT_THAT(refusal_of(row_of({0, 255}), {.pore = 1.0}), HasSubstr("matches no voxel"));
  EXPECT_THAT(refusal_of(row_of({0, nan}, DataType::float32), {.threshold = 1}), HasSubstr("NaN"));
  EXPECT_THAT(refusal_of(noise({.shape = {1, 9, 9}, .channels = 3})), HasSubstr("--channel"));
}

}  // namespace
}  // namespace lithify
