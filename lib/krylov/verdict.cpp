#include "krylov/verdict.hpp"

#include <cmath>

namespace clsolve::detail {

solve_outcome verdict(const evidence& e, double tolerance, element_type type, solve_outcome stopped,
                      const std::function<bool()>& is_regular) {
  using enum solve_outcome;
  if (stopped == preconditioner_failed) return stopped;
  if (e.relative_residual <= tolerance && e.rows_hold)
    return !e.b_may_be_hidden || is_regular() ? converged : stagnation;

  const bool stuck = stopped == stagnation || stopped == breakdown;
  if (!stuck || !is_within_rounding(e, type)) return stopped;
  const bool b_is_reached = e.relative_residual <= 1000 * epsilon_of(type) && !e.b_may_be_hidden;
  return b_is_reached || is_regular() ? precision_limit : stopped;
}

solve_outcome verdict(const evidence& e, double tolerance, element_type type,
                      solve_outcome stopped) {
  return verdict(e, tolerance, type, stopped,
                 [&] { return e.relative_residual <= std::pow(epsilon_of(type), 0.25); });
}

}  // namespace clsolve::detail
