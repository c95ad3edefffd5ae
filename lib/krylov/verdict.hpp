#pragma once

#include <clsolve/krylov.hpp>

#include "core/numbers.hpp"

namespace clsolve::detail {

/// What is known about a solution, all of it recomputed from x.
struct evidence {
  double relative_residual = HUGE_VAL;
  /// The norm of the residual over that of the terms which are rounded in b - A x.
  double backward_error = HUGE_VAL;
  /// Whether each row meets the tolerance on its own scale, or that was not asked for.
  bool rows_hold = true;
  /// Whether x is so large, in some part of the system, that the figures above would not show
  /// that b cannot be reached there.
  bool b_may_be_hidden = false;
};

/// Whether x solves a system that differs from the given one only by rounding.
inline bool is_within_rounding(const evidence& e, element_type type) {
  return e.rows_hold && e.backward_error <= 16 * epsilon_of(type);
}

/// The one place that decides `converged` and `precision_limit`. `stopped` is why the method
/// stopped, and is the outcome otherwise.
///
/// On a singular system x can grow until any residual looks like rounding. Where that could be so,
/// `is_regular` is asked, and the outcome is `stagnation` if it says no.
solve_outcome verdict(const evidence& e, double tolerance, element_type type, solve_outcome stopped,
                      const std::function<bool()>& is_regular);

/// The same for a method that cannot examine A. It takes a small residual as the sign that A is
/// regular.
solve_outcome verdict(const evidence& e, double tolerance, element_type type,
                      solve_outcome stopped);

}  // namespace clsolve::detail
