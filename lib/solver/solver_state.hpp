#pragma once

#include "solver/step_inverse.hpp"

namespace clsolve::detail {

/// A step, with its factors.
struct active_step {
  solver_step step;
  std::unique_ptr<step_inverse> inverse;
  /// Whether it is given as many iterations as it takes.
  bool patient = false;
  /// Whether the factors are still those of earlier values.
  bool stale = false;
  /// The iterations of its last solve.
  extent iterations = 0;
  /// The error over its cause, for the last estimate's residual and for noise in every row.
  std::optional<double> amplification = std::nullopt;
  std::optional<double> amplification_anywhere = std::nullopt;
};

/// What a `solver` keeps from one solve to the next.
struct solver_state {
  solver_state(const context& on, any_host_matrix a, const solver_options& given)
      : ctx(on), options(given), matrix(on.executor(), std::move(a), given) {}

  context ctx;
  solver_options options;
  system_matrix matrix;
  /// What is being tried, or else what last solved a system.
  std::optional<active_step> current;
  /// The right-hand sides that took a step.
  extent solves = 0;
  /// Whether factors that were to replace a step that worked have done no better.
  bool has_tried_better = false;
  /// Whether the caller judges x by a more precise residual, and needs only a small backward error.
  bool only_corrects = false;
  /// The caller's b and x, and the iterate of the current step.
  device_array b;
  device_array best;
  device_array x;
};

/// These are `solver::refresh`.
void take_new_values(solver_state& state, any_host_matrix a);
void take_new_values(solver_state& state, const csr_ref& a);

/// Solves with the current step's complete factors, and refines while that is cheap and quick.
void solve_outright(solver_state& state, const matrix_ref& b, const matrix_ref& x);

/// Where a right-hand side stands among those of one call.
struct column_place {
  extent number = 0;
  extent following = 0;
  /// Whether the state's `x` holds what the current step's complete factors make of b.
  bool is_presolved = false;
};

/// Solves for the state's `b`, from `best` if there is an initial guess, into `best`. It gives
/// up if it comes upon null vectors that were not known.
solver_report climb(solver_state& state, const krylov_options& options, const column_place& place);
/// The same for a matrix with known null vectors, or none. It may change b.
solver_report solve_in_range(solver_state& state, const krylov_options& options,
                             const column_place& place);

}  // namespace clsolve::detail
