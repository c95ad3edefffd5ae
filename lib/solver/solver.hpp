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
};

/// What a `solver` keeps from one solve to the next.
class automatic_solver {
 public:
  automatic_solver(const context& on, any_host_matrix a, const solver_options& given)
      : ctx(on), options(given), matrix(on.executor(), std::move(a), given) {}

  context ctx;
  solver_options options;
  system_matrix matrix;
  /// What is being tried, or else what last solved a system.
  std::optional<active_step> current;
  /// The caller's b and x, and the iterate of the current step.
  device_array b;
  device_array best;
  device_array x;
};

/// Solves for the solver's `b`, from `best` if there is an initial guess, into `best`.
solver_report climb(automatic_solver& solver, const krylov_options& options);

}  // namespace clsolve::detail
