#include "lithify/measure/value_statistics.h"

#include <limits>

#include "lithify/image/values.h"
#include "lithify/measure/variogram.h"
#include "tests/measure/masks.h"

namespace lithify {
namespace {

using enum StackKind;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(ValueStatistics, GivesTheFractionsOfLabels) {
  const ValueStatistics found = value_statistics(row_of({170, 0, 85, 0}), sections);
  EXPECT_THAT(found.phases,
              ElementsAre(FieldsAre(0, 0.5), FieldsAre(85, 0.25), FieldsAre(170, 0.25)));
  EXPECT_THAT(found.channels[0].autocorrelation.z, IsEmpty());
  EXPECT_THAT(value_statistics(noise({.shape = {1, 30, 30}}, 17), sections).phases, IsEmpty());
}

TEST(ValueStatistics, DescribesEveryType) {
  for (const DataType type : std::span(all_data_types).subspan(1)) {
    const ChannelValues found =
        value_statistics(row_of({2, 4, 4, 4, 5, 5, 7, 9}, type), sections).channels[0];
    EXPECT_DOUBLE_EQ(found.mean, 5);
    EXPECT_DOUBLE_EQ(found.deviation, 2);
    const auto& [first_edge, width, shares] = found.histogram;
    EXPECT_EQ(shares.size(), is_floating_point(type) ? 256 : 8);
    EXPECT_EQ(shares[static_cast<int>((4 - first_edge) / width)], 3.0 / 8);
    EXPECT_EQ(shares.back(), 1.0 / 8);
  }
}

TEST(ValueStatistics, BinsHoldEqualNumbersOfWholeValues) {
  const Image ramp = draw({.shape = {1, 1, 300}, .type = DataType::int16},
                          [](auto, auto, auto x) { return x - 100; });
  const ValueHistogram found = value_statistics(ramp, sections).channels[0].histogram;
  EXPECT_THAT(found, FieldsAre(-100.5, 2, std::vector(150, 2.0 / 300)));
}

TEST(ValueStatistics, AutocorrelationIsOneMinusTheVariogram) {
  const Image image =
      draw({.shape = {7, 9, 11}, .channels = 2, .type = DataType::float32},
           [](auto z, auto y, auto x) { return std::sin(0.3 * z + 0.1 * y * y + x * x % 5); });
  const ChannelValues found = value_statistics(image, volume, 7).channels[1];
  const std::array images{channel(image, 1)};
  const std::array deviations{found.deviation};
  for (const Axis axis : all_axes) {
    ASSERT_EQ(found.autocorrelation[axis].size(), axis == Axis::z ? 7 : 8);
    for (std::int64_t lag = 0; lag < 7; ++lag) {
      Offset offset;
      along(offset, axis) = lag;
      EXPECT_NEAR(found.autocorrelation[axis][lag], 1 - variogram(images, offset, deviations),
                  1e-9);
    }
  }
}

TEST(ValueStatistics, ALargeImageIsSampledWithoutBias) {
  // Only every second row has a correlation along x.
  const Image image = draw({.shape = {1, 2400, 2400}}, [](auto, auto y, auto x) {
    return RandomKey(y)[y % 2 == 0 ? x / 2 : x].below(100);
  });
  const auto found = value_statistics(image, sections, 2).channels[0].autocorrelation.x;
  EXPECT_THAT(found, ElementsAre(1, DoubleNear(0.25, 0.02), DoubleNear(0, 0.02)));
}

TEST(ValueStatistics, CorrelatesChannelsAndAllowsAConstantOne) {
  const Image image = draw({.shape = {1, 1, 5}, .channels = 3}, [](auto, auto, auto i) {
    return std::array<std::int64_t, 3>{i / 3, 50 - 2 * (i / 3), 7}[i % 3];
  });
  const ValueStatistics found = value_statistics(image, sections);
  EXPECT_THAT(found.channel_correlations,
              testing::Pointwise(DoubleNear(1e-9), {1, -1, 0, -1, 1, 0, 0, 0, 0}));
  EXPECT_THAT(found.channels[2].histogram.shares, ElementsAre(1));
  EXPECT_THAT(found.channels[2].autocorrelation.x, IsEmpty());
}

TEST(ValueStatistics, RefusesUndefinedValues) {
  const Image image = row_of({1, std::numeric_limits<double>::infinity()}, DataType::float32);
  EXPECT_THAT(refusal([&] { value_statistics(image, sections); }), HasSubstr("1 of its values"));
}

}  // namespace
}  // namespace lithify
