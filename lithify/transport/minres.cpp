// MINRES (Paige and Saunders, 1975) in single precision, inside iterative refinement. Convergence
// is judged on the refinement's residual, never on the recurrence's estimate of it.

#include "lithify/transport/minres.h"

#include <cmath>
#include <format>
#include <utility>

namespace lithify {
namespace {

template <class Value>
class Minres {
 public:
  explicit Minres(const DrivenSystem<Value>& system, std::int64_t size)
      : system_(&system),
        basis_(size),
        old_basis_(size),
        preconditioned_(size),
        direction_(size),
        old_direction_(size) {}

  /// Starts on A x = `residual` from x = 0, and returns the residual's norm.
  double start(const Field<Value>& residual) {
    for_nodes({0, residual.size()}, [&](Node i) {
      basis_[i] = residual[i];
      old_basis_[i] = direction_[i] = old_direction_[i] = Value{};
    });
    at_ = {};
    at_.norm = at_.beta = std::sqrt(system_->precondition(basis_, preconditioned_));
    return at_.norm;
  }

  /// Returns the new norm. `x` lags by one step, so that a single pass updates all vectors.
  double step(const Field<Value>& x) {
    const double beta = at_.beta;
    const double alpha =
        system_->multiply(preconditioned_, 1 / beta, old_basis_, -beta / at_.old_beta) /
        (beta * beta);
    const double delta = at_.cosine * at_.delta + at_.sine * alpha;
    const double gamma = at_.sine * at_.delta - at_.cosine * alpha;
    const auto along_basis = static_cast<float>(alpha / beta);
    const auto along_new = static_cast<float>(1 / beta);
    const auto along_last = static_cast<float>(delta / at_.gamma);
    const auto along_older = static_cast<float>(at_.epsilon / at_.old_gamma);
    const float distance = at_.distance;
    for_nodes({0, x.size()}, [&](Node i) {
      old_basis_[i] -= along_basis * basis_[i];
      x[i] += distance * direction_[i];
      old_direction_[i] = along_new * preconditioned_[i] - along_last * direction_[i] -
                          along_older * old_direction_[i];
    });
    std::swap(basis_, old_basis_);
    std::swap(direction_, old_direction_);

    const double next_beta = std::sqrt(system_->precondition(basis_, preconditioned_));
    const double length = std::hypot(gamma, next_beta);
    at_ = {.beta = next_beta,
           .old_beta = beta,
           .gamma = length,
           .old_gamma = at_.gamma,
           .delta = -at_.cosine * next_beta,
           .epsilon = at_.sine * next_beta,
           .cosine = gamma / length,
           .sine = next_beta / length,
           .norm = next_beta / length * at_.norm,
           .distance = static_cast<float>(gamma / length * at_.norm / length)};
    return at_.norm;
  }

  /// Takes the step that `x` lags by.
  void finish(const Field<Value>& x) const {
    for_nodes({0, x.size()}, [&](Node i) { x[i] += at_.distance * direction_[i]; });
  }

 private:
  /// In the paper's notation. Vectors are stored before their division by beta or gamma.
  struct Recurrence {
    double beta = 1, old_beta = 1, gamma = 1, old_gamma = 1;
    double delta = 0, epsilon = 0, cosine = -1, sine = 0, norm = 0;
    float distance = 0;
  };

  const DrivenSystem<Value>* system_;
  Field<Value> basis_, old_basis_, preconditioned_, direction_, old_direction_;
  Recurrence at_;
};

template <class Value>
double drive_times(const DrivenSystem<Value>& system, const Field<Value>& x) {
  double sum = 0;
  for (const Node node : system.driven) sum += sum_of(system.drive != 0 ? x[node] : Value{});
  return sum * sum_of(system.drive);
}

}  // namespace

template <class Value>
Solved solve(const DrivenSystem<Value>& system, const Field<Value>& solution,
             const TransportOptions& options, const Monitor& monitor) {
  const std::int64_t size = solution.size();
  const Field<Value> residual(size);
  const Field<Value> correction(size);
  set_to_zero(residual);
  for (const Node node : system.driven) residual[node] = system.drive;
  system.multiply(solution, -1, residual, 1);

  Minres<Value> minres(system, size);
  // Summed apart from the solution, whose last digits are lost as corrections are added.
  double first_order = system.offset - drive_times(system, solution);
  for (std::int64_t iterations = 0;;) {
    const double dissipation = std::abs(
        first_order - sum_over_nodes(size, [&](Node i) { return solution[i] * residual[i]; }));
    const double reached = minres.start(residual) / std::sqrt(dissipation);
    if (reached <= options.tolerance) return {dissipation, {reached, iterations}};
    if (std::isnan(reached) || iterations >= options.max_iterations) {
      throw std::runtime_error(std::format(
          "{} did not converge: after {} iterations the residual is {:.2g}, not below {:.2g}",
          system.name, iterations, reached, options.tolerance));
    }

    set_to_zero(correction);
    // A margin, since a restart forgets what the iteration has learnt.
    const double aim = 0.95 * options.tolerance;
    for (double estimate = reached; estimate > aim && iterations < options.max_iterations;) {
      const double norm = minres.step(correction);
      estimate = norm / std::sqrt(std::abs(first_order - drive_times(system, correction)));
      ++iterations;
      monitor.report({system.name, std::clamp(std::log(estimate) / std::log(aim), 0.0, 1.0)});
    }
    minres.finish(correction);
    first_order -= drive_times(system, correction);
    system.multiply(correction, -1, residual, 1);
    for_nodes({0, size}, [&](Node i) { solution[i] += correction[i]; });
  }
}

template Solved solve(const DrivenSystem<float>&, const Field<float>&, const TransportOptions&,
                      const Monitor&);
template Solved solve(const DrivenSystem<Float4>&, const Field<Float4>&, const TransportOptions&,
                      const Monitor&);

}  // namespace lithify
