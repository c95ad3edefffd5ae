#include "accuracy/probe.hpp"

#include "codegen/accuracy_families.hpp"

namespace clsolve::detail {
namespace {

/// This leaves room for a row's sum, where its entries are near the largest number.
constexpr double start_size = 0x1p-6;

/// Refines a random z towards the solution of A z = 0. That is zero, so the error is z itself.
class null_solve {
 public:
  null_solve(const linear_system& system, const matrix_ref& shape, const refinement_limits& limits)
      : system_(system), z_(system, shape.type, shape.rows, shape.count), loop_(z_, limits) {
    const work_vector start(system.exec, shape.type, shape.rows * shape.count);
    // The directions that preconditioners miss are often constant on some region.
    fill_with_noise(
        system.exec, start,
        {.seed = system.ranks().rank(), .centre = start_size / 4, .spread = start_size});

    z_.set_to({row_range(start.ref(), 0, shape.rows).batched(shape.count, shape.rows)});
    const double depth = system.iteration || system.rounds_on_trial ? probe_depth_for_iteration
                                                                    : probe_depth_for_factors;
    goal_ = start_size * depth * std::sqrt(static_cast<double>(system.ranks().total(shape.rows)));
  }

  std::variant<probe_findings, solve_outcome> run() {
    loop_.run([this] { return system_.iteration ? list<demand>{of_iteration()} : of_factors(); });
    const std::optional<solve_outcome> stopped = loop_.stopped();
    if (stopped == solve_outcome::cancelled ||
        (stopped && system_.iteration && size_of(0) > goal_ && !is_null_vector()))
      return *stopped;
    // Ritz values of either sign can cancel in the loop's gain, but not in this ratio.
    const double seen = system_.iteration && size_of(0) > 0
                            ? 1 / z_.measure_correction(row_scale::own)[0].overall
                            : 0;
    for (extent k = 0; k < z_.columns(); ++k)
      found_.gains.push_back(
          size_of(k) <= goal_ ? std::fmax(loop_.gain(), std::isinf(seen) ? 0 : seen) : HUGE_VAL);
    return std::move(found_);
  }

 private:
  double size_of(extent member) const { return z_.figures(member).x.norm; }

  /// Large rows alone, or large unknowns alone, can make one of these two small.
  bool is_null_vector() {
    const iterate_figures& f = z_.figures();
    return f.correctable <= z_.epsilon() * f.terms &&
           z_.backward_errors()[0] <= within_rounding * z_.epsilon();
  }

  demand of_iteration() {
    if (size_of(0) <= goal_ || is_null_vector()) return {};
    // If A is singular, the residual falls no further than its rounding.
    const iterate_figures& f = z_.figures();
    const double floor = z_.epsilon() * f.terms / (2 * f.correctable);
    return {std::max(goal_ / (4 * size_of(0)), floor < 0.5 ? floor : 0)};
  }

  /// The first correction may enlarge z, since unknowns in other units leak into each other.
  list<demand> of_factors() {
    list<demand> demands;
    for (extent k = 0; k < z_.columns(); ++k) {
      if (rounds_ == 1) found_.errors_of_a_solve.push_back(z_.figures(k).x.largest() / start_size);
      const bool is_done = rounds_ > 0 && size_of(k) <= goal_;
      demands.push_back({is_done ? 1.0 : 0.0, rounds_ > 0 ? size_of(k) : HUGE_VAL});
    }
    ++rounds_;
    return demands;
  }

  const linear_system& system_;
  iterate z_;
  refinement loop_;
  double goal_ = 0;
  int rounds_ = 0;
  probe_findings found_;
};

/// A bound on the rounding of a residual, beside the sizes of its rows.
double rounding_of(const iterate& x) {
  return 2 * std::pow(static_cast<double>(x.system().longest_row + 2) * x.epsilon(), 2);
}

/// Below this a number may be flushed to zero.
double least_normal(element_type type) {
  return is_double(type) ? std::numeric_limits<double>::min()
                         : double{std::numeric_limits<float>::min()};
}

/// Solves A v = |A| 1 until no element of the residual is over half of that. Each direction that
/// an iteration could miss is positive, so the gain is as good as that of `null_solve`.
std::variant<probe_findings, solve_outcome> prove(const linear_system& system,
                                                  const matrix_ref& shape,
                                                  const refinement_limits& limits) {
  constexpr double most_left = 0.5;
  executor& exec = system.exec;
  error_proof proof{{exec, shape.type, shape.rows}};
  const matrix_ref& weights = proof.weights.ref();
  find_row_sums(exec, *system.residuals, weights);
  if (system.m_matrix_sign < 0) axpby(exec, 0, weights, -1, weights);

  {
    const work_vector ones(exec, shape.type, shape.rows);
    fill_with_noise(exec, ones, {.centre = 1, .spread = 0});
    proof.least_weight = 1 / measure_columns(exec, ones.ref(), weights)[0].largest();
  }
  // Smaller weights are not measured as they are.
  if (!(proof.least_weight > 4 * least_normal(shape.type) / epsilon_of(shape.type)))
    return solve_outcome::stagnation;

  iterate v(system, {weights});
  refinement loop(v, limits);
  double left = 1;
  loop.run([&]() -> list<demand> {
    // The worst element of a residual is several times its mean.
    if (v.is_zero()) return {{most_left / 4}};
    left = measure_columns(exec, v.correctable_residual(), weights)[0].largest();
    return {{left <= most_left ? 1 : most_left / (2 * left), left}};
  });
  const column_size& size = v.figures().x;
  left += rounding_of(v) * (1 + size.largest());
  if (loop.stopped() == solve_outcome::cancelled) return solve_outcome::cancelled;
  if (!(left < 1.5 * most_left) || size.negative > 0) return solve_outcome::stagnation;
  proof.largest_of_v = size.largest() / (1 - left);
  return probe_findings{{loop.gain() / (1 - left)}, {}, std::move(proof)};
}

}  // namespace

std::variant<probe_findings, solve_outcome> probe(const linear_system& system,
                                                  const matrix_ref& shape,
                                                  const refinement_limits& limits, extent spent) {
  std::optional<error_proof> proof;
  if (system.m_matrix_sign != 0) {
    // If there is no such v, an iteration could take very long to find that out.
    refinement_limits brief = limits;
    brief.iterations = system.iteration ? std::min(limits.iterations, 2 * spent + 50) : 0;
    auto proved = prove(system, shape, brief);
    auto* found = std::get_if<probe_findings>(&proved);
    if (found != nullptr ? system.iteration.has_value()
                         : std::get<solve_outcome>(proved) == solve_outcome::cancelled)
      return proved;
    if (found != nullptr) proof = std::move(found->proof);
  }
  auto result = null_solve(system, shape, limits).run();
  if (auto* found = std::get_if<probe_findings>(&result)) found->proof = std::move(proof);
  return result;
}

list<double> error_bounds(iterate& x, const error_proof& proof) {
  const matrix_ref& r = x.correctable_residual();
  matrix_ref weights = proof.weights.ref();
  weights.cols = r.cols;
  weights.col_stride = 0;
  // This covers the rounding of the figures, and their measure of a complex number.
  const double margin = is_complex(r.type) ? 1.5 : 1.01;
  list<double> bounds;
  for (const column_size& residual : measure_columns(x.system().exec, r, weights)) {
    const double size = x.figures(bounds.count()).x.largest();
    const double underflow = 2 * static_cast<double>(x.system().longest_row + 2) *
                             least_normal(r.type) / proof.least_weight;
    const double share =
        size == 0 && residual.largest() == 0 ? 0 : (residual.largest() + underflow) / size;
    bounds.push_back(margin * proof.largest_of_v * (share + 2 * rounding_of(x)) + x.epsilon());
  }
  return bounds;
}

}  // namespace clsolve::detail
