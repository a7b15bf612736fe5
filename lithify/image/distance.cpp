// Meijster, Roerdink and Hesselink (2000): each position holds up a parabola, and the answer is
// their lower envelope, built with a stack in one pass and read off in another.

#include "lithify/image/distance.h"

namespace lithify {

void LineDistance::operator()(std::span<std::int32_t> squares) {
  const std::int64_t length = std::ssize(squares);
  envelope_.clear();
  for (std::int64_t x = 0; x < length; ++x) {
    Parabola next{.apex = x, .height = squares[x], .from = 0};
    while (!envelope_.empty() &&
           next.at(envelope_.back().from) < envelope_.back().at(envelope_.back().from)) {
      envelope_.pop_back();
    }
    if (!envelope_.empty()) {
      const Parabola& last = envelope_.back();
      next.from = 1 + (next.at(0) - last.at(0)) / (2 * (x - last.apex));
    }
    if (next.from < length) envelope_.push_back(next);
  }
  for (std::int64_t x = length - 1; x >= 0; --x) {
    squares[x] = static_cast<std::int32_t>(envelope_.back().at(x));
    if (x == envelope_.back().from) envelope_.pop_back();
  }
}

}  // namespace lithify
