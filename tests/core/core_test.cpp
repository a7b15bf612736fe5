#include <gmock/gmock.h>

#include <numeric>
#include <vector>

#include "lithify/core/error.h"
#include "lithify/core/image.h"
#include "lithify/core/parallel.h"
#include "lithify/core/region.h"

namespace lithify {
namespace {

TEST(Shape, ParsesCubesAndBoxes) {
  EXPECT_EQ(parse_shape("200"), (Shape{200, 200, 200}));
  EXPECT_EQ(parse_shape("3,40,500"), (Shape{3, 40, 500}));
  for (const char* bad : {"", "0", "-4", "3,4", "1,2,3,4", "12x12", "1.5"}) {
    EXPECT_THROW(parse_shape(bad), InputError) << bad;
  }
}

TEST(Region, ParsesBoxesAndRectangles) {
  EXPECT_EQ(parse_region("0:2,:,5:9"), (Region{.z = Range{0, 2}, .x = Range{5, 9}}));
  EXPECT_EQ(parse_region("1:2,3:4"), (Region{.y = Range{1, 2}, .x = Range{3, 4}}));
  for (const char* bad : {"", "0:4", "0:4,4:4", "0:4,5:", "1,2,3", "0:1:2,0:1", ":,:,:,:"}) {
    EXPECT_THROW(parse_region(bad), InputError) << bad;
  }
}

TEST(VoxelSize, ParsesLengthsWithUnits) {
  EXPECT_EQ(parse_voxel_size("2.5um"), (VoxelSize{2.5, 2.5, 2.5}));
  EXPECT_EQ(parse_voxel_size("2.5 µm"), (VoxelSize{2.5, 2.5, 2.5}));
  EXPECT_EQ(parse_voxel_size("500,250,125nm"), (VoxelSize{0.5, 0.25, 0.125}));
  for (const char* bad : {"", "2.5", "um", "0um", "-1um", "1,2um", "3 furlongs"}) {
    EXPECT_THROW(parse_voxel_size(bad), InputError) << bad;
  }
}

TEST(Image, SlicesShareValuesAndOutliveTheImage) {
  Image last;
  {
    Image image({.shape = {3, 1, 2}, .channels = 2, .type = DataType::uint16});
    last = image.slice(2);
    const auto values = image.values<std::uint16_t>();
    std::iota(values.begin(), values.end(), 0);
  }
  EXPECT_THAT(last.values<std::uint16_t>(), testing::ElementsAre(8, 9, 10, 11));
}

TEST(Image, RefusesWrongTypesAndImpossibleSizes) {
  EXPECT_THROW(Image({.shape = {1, 2, 2}}).values<float>(), std::logic_error);
  EXPECT_THROW(Image({.shape = {1LL << 30, 1LL << 30, 1LL << 30}}), InputError);
}

TEST(ParallelFor, RunsEachTaskOnceEvenWhenNested) {
  std::vector<int> runs(100);
  parallel_for(10, [&](auto i) { parallel_for(10, [&](auto j) { ++runs[10 * i + j]; }); });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(ParallelFor, RethrowsOnTheCallingThread) {
  const auto task = [](std::int64_t i) {
    if (i == 37) throw InputError("task {} failed", i);
  };
  EXPECT_THROW(parallel_for(100, task), InputError);
}

}  // namespace
}  // namespace lithify
