#include "lithify/synthesis/rockflow/training.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <set>

#include "lithify/core/parallel.h"
#include "lithify/synthesis/backend.h"
#include "lithify/synthesis/patch_sampler.h"
#include "lithify/synthesis/rockflow/encoding.h"
#include "lithify/synthesis/training_loop.h"

namespace lithify {
namespace {

/// Each pixel holds its own index.
Image numbered(const Shape& shape) {
  Image image({.shape = shape, .type = DataType::float32});
  std::iota(image.values<float>().begin(), image.values<float>().end(), 0.0F);
  return image;
}

std::set<float> values_of(const Image& image) {
  return {image.values<float>().begin(), image.values<float>().end()};
}

TEST(PatchSampler, SharesThePixelsOutBetweenTrainingAndHoldingOut) {
  const PatchSampler sampler({numbered({3, 10, 14})}, 4, {.mirror = true, .transpose = true});
  std::set<float> seen = values_of(sampler.draw(5000, RandomKey(0)));
  const std::set<float> held_out = values_of(sampler.held_out());
  EXPECT_EQ(held_out.size(), 20);
  EXPECT_EQ(seen.size(), 420 - held_out.size());
  seen.insert(held_out.begin(), held_out.end());
  EXPECT_EQ(seen.size(), 420);
}

TEST(PatchSampler, UsesOnlyTheGivenSymmetries) {
  const auto orientations = [](Symmetries symmetries) {
    const Image patches =
        PatchSampler({numbered({1, 4, 4})}, 4, symmetries).draw(200, RandomKey(0));
    std::set<std::pair<float, float>> starts;
    for (std::int64_t i = 0; i < 200; ++i) {
      starts.emplace(patches.values<float>()[16 * i], patches.values<float>()[16 * i + 1]);
    }
    return starts.size();
  };
  EXPECT_EQ(orientations({}), 2);
  EXPECT_EQ(orientations({.mirror = true}), 4);
  EXPECT_EQ(orientations({.mirror = true, .transpose = true}), 8);
}

TEST(PatchSampler, CoversEveryPixel) {
  const Image patches = cover_with_patches(numbered({2, 9, 4}), 4);
  EXPECT_EQ(patches.shape(), (Shape{6, 4, 4}));
  EXPECT_EQ(values_of(patches).size(), 2 * 9 * 4);
}

/// A disc of pore, of radius 12 and with the value 9, in a solid of 200.
TrainingSet disc() {
  Image image({.shape = {1, 64, 64}});
  for (int i = 0; i < 64 * 64; ++i) {
    const auto [y, x] = std::div(i, 64);
    image.values<std::uint8_t>()[i] = std::hypot(y - 32, x - 32) < 12 ? 9 : 200;
  }
  return make_training_set({{{"disc", image}}}, 32, 1);
}

TEST(Encoding, SoftensTwoPhasesByTheDistanceToTheirBoundary) {
  const TrainingSet set = disc();
  const Image field = rockflow::Encoding(set.statistics, rockflow::Preset::compact).fields(set)[0];
  for (int i = 0; i < 64 * 64; ++i) {
    const auto [y, x] = std::div(i, 64);
    const double distance = std::hypot(y - 32, x - 32) - 12;
    ASSERT_EQ(field.values<float>()[i] < 0, distance < 0);
    ASSERT_NEAR(field.values<float>()[i], std::tanh(distance / 4), 0.15);
  }
}

TEST(Encoding, ThePapersIsAClampAndABlur) {
  const TrainingSet set = disc();
  const Image field = rockflow::Encoding(set.statistics, rockflow::Preset::paper).fields(set)[0];
  const auto gray = [&](int x) { return field.values<float>()[32 * 64 + x] + 0.5; };
  EXPECT_NEAR(gray(32), 0.25, 1e-6);
  EXPECT_NEAR(gray(43), (2 * 0.25 + 0.75) / 3, 1e-6);
  EXPECT_NEAR(gray(44), (0.25 + 2 * 0.75) / 3, 1e-6);
  EXPECT_NEAR(gray(63), 0.75, 1e-6);
}

/// Its one weight counts its sound steps, and a rate above `limit` ruins it.
class FragileTrainer {
 public:
  explicit FragileTrainer(double limit) : limit_(limit) {}

  double step(double rate) {
    weight_ += rate > limit_ ? std::numeric_limits<float>::quiet_NaN() : 1;
    return -weight_;
  }
  Tensors weights() const { return {{"weight", {{1}, {weight_}}}}; }
  void restore(const Tensors& weights) { weight_ = weights.at("weight").values[0]; }

 private:
  double limit_;
  float weight_ = 0;
};

TrainingResult train_fragile(double limit, const std::function<double(double)>& loss,
                             const Monitor& monitor = {}) {
  FragileTrainer trainer(limit);
  const TrainingTask task{
      .step = [&](std::int64_t, double rate) { return trainer.step(rate); },
      .weights = [&] { return trainer.weights(); },
      .restore = [&](const Tensors& weights) { trainer.restore(weights); },
      .held_out_loss = [&](const Tensors& weights) { return loss(weights.at("weight").values[0]); },
      .describe = [](double) { return ""; }};
  return run_training(task, {.steps = 1000, .rate = 1}, monitor);
}

TEST(TrainingLoop, RecoversFromALossThatIsNotFinite) {
  std::vector<std::string> notes;
  const TrainingResult result = train_fragile(
      0.6, std::negate(), {.on_note = [&](const auto& note) { notes.push_back(note); }});
  EXPECT_EQ(result.recoveries, 1);
  EXPECT_GT(result.weights.at("weight").values[0], 900);
  EXPECT_THAT(notes, testing::ElementsAre(testing::HasSubstr("diverged")));
}

TEST(TrainingLoop, ReportsALossThatNeverRecovers) {
  EXPECT_THAT([] { train_fragile(0, std::negate()); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("no model was saved")));
}

TEST(TrainingLoop, KeepsTheWeightsThatDoBestOnHeldOutPatches) {
  const TrainingResult result =
      train_fragile(2, [](double weight) { return std::abs(weight - 300); });
  EXPECT_NEAR(result.weights.at("weight").values[0], 300, 30);
  EXPECT_EQ(result.steps, 1000);
  EXPECT_EQ(result.recoveries, 0);
}

TEST(TrainingLoop, StopsWhenAsked) {
  EXPECT_THROW(train_fragile(2, std::negate(), {.should_stop = [] { return true; }}), Cancelled);
}

TEST(RockFlow, ThreadsShareABatchWithoutChangingItsStep) {
  Image batch({.shape = {5, 8, 8}, .type = DataType::float32});
  fill_normal(batch.values<float>(), RandomKey(0));
  const auto loss_after_training = [&](int threads) {
    set_thread_count(threads);
    const auto trainer = backend().flow_trainer({.levels = 2, .depth = 2, .hidden = 16}, batch,
                                                RandomKey(1), {Device::cpu, Precision::float32});
    const double first = trainer->step(batch, 0.003);
    for (int step = 0; step < 5; ++step) trainer->step(batch, 0.003);
    return trainer->step(batch, 0.003) - first;
  };
  const double gain = loss_after_training(1);
  EXPECT_LT(gain, -0.02);
  EXPECT_NEAR(loss_after_training(2), gain, 1e-3);
}

// Along each row, a pixel is 0.95 of the one before plus noise, so the entropy is known.
TEST(RockFlow, ATinyModelLearnsTheEntropyOfAMarkovImage) {
  constexpr int side = 256;
  constexpr int patch = 16;
  constexpr double memory = 0.95;
  constexpr double deviation = 25;
  const double innovation = deviation * std::sqrt(1 - memory * memory);
  Image image({.shape = {1, side, side}});
  std::vector<float> noise(image.shape().size());
  fill_normal(noise, RandomKey(0));
  double value = 0;
  for (std::size_t i = 0; i < noise.size(); ++i) {
    value = memory * value + innovation * noise[i];
    image.values<std::uint8_t>()[i] = std::lround(128 + value);
  }
  const auto bits = [](double sigma) {
    return std::log2(sigma * std::sqrt(2 * std::numbers::pi * std::numbers::e));
  };
  const double entropy = (bits(deviation) + (patch - 1) * bits(innovation)) / patch;

  const Trained trained = rockflow::train({{{"rows", image}}}, {.steps = 400, .downsample = 1},
                                          {.levels = 2, .depth = 2, .hidden = 16, .patch = patch});
  EXPECT_GT(bits(deviation), entropy + 1.5);  // where an untrained model starts
  EXPECT_GT(trained.model.training.bits_per_dimension, entropy - 0.03);
  EXPECT_LT(trained.model.training.bits_per_dimension, entropy + 0.15);
}

}  // namespace
}  // namespace lithify
