#pragma once

#include "solver/solver_state.hpp"

namespace clsolve::detail {

/// How one step ended.
struct attempt_end {
  solve_summary summary;
  /// Why it did not solve the system, where the outcome does not say it all.
  std::string reason = {};
  /// Whether it was left only for being slow.
  bool slow = false;
  /// Whether it had stopped gaining when it reached the iteration limit.
  bool stalled = false;
  /// Whether complete factors met the tolerance, but left some rows far above rounding.
  bool is_rough = false;
  /// As in `refinement_end`.
  double sensitivity = 0;
};

/// What a step is given, besides its factors.
struct attempt_terms {
  /// The caller's own.
  const krylov_options& options;
  extent iterations_left = 0;
  /// The iterations of the earlier steps.
  extent iterations_before = 0;
  /// Whether the state's `x` holds a guess, or what complete factors make of b.
  bool guessed = false;
  bool is_presolved = false;
  /// The greatest that an earlier step ended with.
  double sensitivity = 0;
  /// It goes on past the tolerance while the estimate of the error is above this.
  double error_goal = HUGE_VAL;
  /// Called for each iteration that counts, with the running estimate of the relative residual,
  /// and with nothing during checks. Returning false cancels.
  std::function<bool(std::optional<double>)> keep_going;
  /// Given the iterations so far, and those that are predicted to be left.
  std::function<bool(double done, double remaining)> is_worth_finishing;
};

/// Solves for the state's `b`, into its `x`, with its current step, whose factors have no fault,
/// and gives the verdict.
attempt_end attempt_solve(solver_state& state, active_step& with, const attempt_terms& terms);

/// The figures of the state's `best`, or of zero if there is no initial guess. The outcome is
/// `converged` if there is nothing to do.
solve_summary judge_start(solver_state& state, const krylov_options& options);

}  // namespace clsolve::detail
