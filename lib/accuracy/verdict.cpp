#include "accuracy/verdict.hpp"

#include "accuracy/iterate.hpp"

namespace clsolve::detail {

solve_outcome verdict(const evidence& e) {
  using enum solve_outcome;
  const solve_outcome failure = e.stopped.value_or(stagnation);
  if (!std::isfinite(e.relative_residual)) return not_finite;
  if (failure == preconditioner_failed) return failure;
  if (e.is_b_out_of_reach && !e.stopped) return singular;
  const double rounding = within_rounding * e.epsilon;
  const bool was_cut_short = failure == iteration_limit || failure == cancelled;
  const bool meets_tolerance = e.relative_residual <= e.tolerance;
  const bool is_at_rounding = e.backward_error <= rounding && !was_cut_short;
  // On a singular system x can grow until any residual looks like rounding.
  const bool reaches_b = meets_tolerance || e.relative_residual <= 0.01;

  if (e.error_limit ? e.error && *e.error <= *e.error_limit : reaches_b) {
    if (meets_tolerance) return converged;
    return is_at_rounding ? precision_limit : failure;
  }
  if (!e.error_limit || !e.error || was_cut_short) return failure;
  if (e.row_backward_error >
      std::max(error_per_tolerance * e.epsilon, meets_tolerance ? e.tolerance : 0))
    return failure;
  return std::isinf(*e.error) && !reaches_b ? singular : ill_conditioned;
}

solve_outcome verdict_on_error(element_type type, double error) {
  return verdict({.epsilon = epsilon_of(type),
                  .error_limit = error_per_tolerance * default_tolerance(type),
                  .relative_residual = 0,
                  .backward_error = 0,
                  .row_backward_error = 0,
                  .error = error});
}

}  // namespace clsolve::detail
