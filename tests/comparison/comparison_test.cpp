#include <cmath>
#include <set>

#include "lithify/comparison/pieces.h"
#include "lithify/comparison/verdict.h"
#include "tests/support.h"

namespace lithify {
namespace {

using Values = std::vector<double>;

Values shifted(Values values, double shift) {
  for (double& value : values) value += shift;
  return values;
}

/// With a mean of 10 and a deviation of 1.
Values eight_pieces() { return {8.5, 9, 9.5, 10, 10, 10.5, 11, 11.5}; }

TEST(Verdict, StudentsTailHasItsTabulatedValues) {
  EXPECT_NEAR(student_tail(12.706, 1), 0.05, 1e-5);
  EXPECT_NEAR(student_tail(-9.925, 2), 0.01, 1e-5);
  EXPECT_NEAR(student_tail(4.785, 7), 0.002, 1e-5);
  EXPECT_NEAR(student_tail(2.042, 30), 0.05, 1e-4);
}

TEST(Verdict, GoesByTheRealSpread) {
  const Values real = eight_pieces();
  EXPECT_EQ(judge(real, shifted(real, 0.9), false).verdict, Verdict::matches);
  EXPECT_EQ(judge(real, shifted(real, -1.9), false).verdict, Verdict::close);
  EXPECT_EQ(judge(real, shifted(real, 2.2), false).verdict, Verdict::differs);
  EXPECT_NEAR(judge(real, shifted(real, 2.2), false, {.deviations = 0.5}).spreads, 4.4, 1e-9);
  EXPECT_EQ(judge({}, real, false).verdict, Verdict::prediction);
}

TEST(Verdict, OnePieceNeedsAWiderGap) {
  EXPECT_EQ(judge(eight_pieces(), Values{13}, false).verdict, Verdict::uncertain);
  EXPECT_EQ(judge(eight_pieces(), Values{16}, false).verdict, Verdict::differs);
}

TEST(Verdict, FactorsAreComparedAsLogarithms) {
  const Judgement judgement = judge(Values{0.1, 1, 10, NAN}, Values{1000}, true);
  EXPECT_NEAR(judgement.real.mean, 1, 1e-12);
  EXPECT_NEAR(judgement.real.high, 10, 1e-12);
  EXPECT_NEAR(judgement.spreads, 3, 1e-12);
}

TEST(Verdict, ConstantAndMissingValuesAreJudged) {
  const Values none(8, NAN);
  EXPECT_EQ(judge(Values(8, 1), Values(8, 1.001), false).verdict, Verdict::matches);
  EXPECT_EQ(judge(Values(8, 0), Values(8, 0), false).verdict, Verdict::matches);
  EXPECT_EQ(judge(Values(8, 0), Values(8, 0.5), false).verdict, Verdict::differs);
  EXPECT_EQ(judge(none, none, true).verdict, Verdict::matches);
  EXPECT_EQ(judge(none, eight_pieces(), true).verdict, Verdict::differs);
  EXPECT_EQ(judge(eight_pieces(), none, true).verdict, Verdict::differs);
}

TEST(Verdict, BadPiecesCannotHideAmongGoodOnes) {
  EXPECT_EQ(judge(eight_pieces(), Values{10, 10, NAN, NAN}, true).verdict, Verdict::differs);
  EXPECT_EQ(judge(eight_pieces(), Values{10, 10, NAN}, true).verdict, Verdict::uncertain);
  EXPECT_EQ(judge(eight_pieces(), Values{10, 10, 0, 0}, false).verdict, Verdict::differs);
}

TEST(Pieces, AreTheLargestOfWhichThereAreEnough) {
  const Shape limit{256, 256, 256};
  EXPECT_EQ(largest_piece({400, 400, 400}, limit, 8), (Shape{200, 200, 200}));
  EXPECT_EQ(largest_piece({200, 400, 400}, limit, 8), (Shape{133, 133, 133}));
  EXPECT_EQ(largest_piece({20, 600, 600}, limit, 8), (Shape{20, 200, 200}));
  EXPECT_EQ(largest_piece({900, 900, 900}, {50, 300, 300}, 8), (Shape{50, 300, 300}));
}

TEST(Pieces, AFewAreSpreadOverALargeRock) {
  ByAxis<std::set<std::int64_t>> starts;
  for (const Region& place : place_pieces({400, 400, 400}, {100, 100, 100}, 8)) {
    for (const Axis axis : all_axes)
      starts[axis].insert(along(place, axis).value_or(Range()).begin);
  }
  for (const Axis axis : all_axes) EXPECT_GE(starts[axis].size(), 3) << to_string(axis);
}

TEST(Pieces, SectionsAreCutFromEverySlab) {
  const Image volume = draw({.shape = {5, 6, 8}, .type = DataType::int16},
                            [](auto z, auto y, auto x) { return 100 * z + 10 * y + x; });
  const Image cut = cut_sections(ImageSource(volume).in_slabs_of(200), Plane::yz, 2);
  const Image expected = draw({.shape = {2, 5, 6}, .type = DataType::int16},
                              [](auto i, auto z, auto y) { return 100 * z + 10 * y + 2 + 4 * i; });
  EXPECT_EQ(cut.layout(), expected.layout());
  EXPECT_EQ(values_of(cut), values_of(expected));
}

}  // namespace
}  // namespace lithify
