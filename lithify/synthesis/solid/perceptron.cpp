#include "lithify/synthesis/solid/perceptron.h"

#include <Eigen/Core>

#include "lithify/core/error.h"
#include "lithify/core/shape.h"
#include "lithify/synthesis/networks/product.h"

namespace lithify::solid {
namespace {

using networks::Finish;
using networks::Matrix;
using Dense = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr std::int64_t first_width = 24;
constexpr std::int64_t second_width = 12;

std::int64_t padded(std::int64_t count) { return 4 * divide_up(count, 4); }

Eigen::Map<const Dense> view(const Matrix& matrix) {
  return {matrix.row(0), matrix.rows(), matrix.columns()};
}

}  // namespace

struct Perceptron::Hidden {
  explicit Hidden(std::int64_t pixels) : first(first_width, pixels), second(second_width, pixels) {}
  Matrix first, second;
};

std::array<std::array<std::int64_t, 2>, 6> Perceptron::layer_shapes(const Size& size) {
  return {{{padded(size.outputs), padded(size.inputs)},
           {first_width, padded(size.inputs)},
           {second_width, first_width},
           {padded(size.outputs), second_width},
           {first_width, 1},
           {second_width, 1}}};
}

std::pair<Perceptron::Weights, Perceptron::Weights> Perceptron::initial_weights(
    const Size& size, std::span<const float> gains, RandomKey key) {
  Weights weights;
  Weights sizes;
  const auto add = [&](int layer, bool takes_inputs, double usual, float start) {
    const auto [rows, columns] = layer_shapes(size)[layer];
    Weights random(rows * columns);
    fill_normal(random, key[std::ssize(weights)]);
    for (std::int64_t i = 0; i < rows * columns; ++i) {
      const float gain = i % columns < std::ssize(gains) ? gains[i % columns] : 0;
      sizes.push_back(static_cast<float>(usual) * (takes_inputs ? gain : 1));
      weights.push_back(start * random[i] * sizes.back());
    }
  };
  add(0, true, 0.5, 0);
  add(1, true, std::sqrt(2.0 / size.inputs), 1);
  add(2, false, std::sqrt(2.0 / first_width), 1);
  add(3, false, std::sqrt(1.0 / second_width), 0.3F);
  add(4, false, 1, 0.5F);
  add(5, false, 1, 0);
  return {weights, sizes};
}

std::int64_t Perceptron::direct_index(const Size& size, std::int64_t output, std::int64_t input) {
  return output * padded(size.inputs) + input;
}

Perceptron::Perceptron(const Size& size, std::span<const float> weights)
    : direct_(size.outputs, padded(size.inputs)),
      first_(first_width, padded(size.inputs)),
      second_(second_width, first_width),
      last_(size.outputs, second_width) {
  const std::int64_t count =
      direct_.size() + first_.size() + second_.size() + last_.size() + first_width + second_width;
  if (std::ssize(weights) != count) {
    throw InputError("a network has {} weights instead of {}", weights.size(), count);
  }
  for (Matrix* const layer : {&direct_, &first_, &second_, &last_}) {
    std::copy_n(weights.begin(), layer->size(), layer->row(0));
    weights = weights.subspan(layer->size());
  }
  biases_.assign(weights.begin(), weights.end());
}

void Perceptron::find_hidden(const Matrix& inputs, Hidden& hidden) const {
  multiply_float32(first_, inputs, hidden.first, Finish::activate(biases_.data()));
  multiply_float32(second_, hidden.first, hidden.second, Finish::activate(&biases_[first_width]));
}

void Perceptron::apply(const Patch& inputs, Patch& outputs) const {
  Hidden hidden(inputs.strips().front().columns());
  for (std::size_t i = 0; i < inputs.strips().size(); ++i) {
    find_hidden(inputs.strips()[i], hidden);
    multiply_float32(direct_, inputs.strips()[i], outputs.strips()[i], Finish::store());
    multiply_float32(last_, hidden.second, outputs.strips()[i], Finish::accumulate());
  }
}

void Perceptron::add_gradient(const Matrix& inputs, const Matrix& slopes, Weights& gradient) const {
  Hidden hidden(inputs.columns());
  find_hidden(inputs, hidden);
  const auto back = [](const Matrix& layer, const auto& after, const Matrix& before) -> Dense {
    const Dense sums = view(layer).transpose() * after;
    return (view(before).array() > 0).select(sums, 0);
  };
  const Dense second = back(last_, view(slopes), hidden.second);
  const Dense first = back(second_, second, hidden.first);
  float* next = gradient.data();
  const auto add = [&](const Dense& part) {
    Eigen::Map<Dense>(next, part.rows(), part.cols()) += part;
    next += part.size();
  };
  const auto seen = view(inputs).topRows(first_.columns()).transpose();
  add(view(slopes) * seen);
  add(first * seen);
  add(second * view(hidden.first).transpose());
  add(view(slopes) * view(hidden.second).transpose());
  add(first.rowwise().sum());
  add(second.rowwise().sum());
}

}  // namespace lithify::solid
