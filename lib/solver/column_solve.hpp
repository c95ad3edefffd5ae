#pragma once

#include "solver/solver_state.hpp"

namespace clsolve::detail {

/// Where a right-hand side stands among those of one call.
struct column_place {
  extent number = 0;
  extent following = 0;
};

/// One right-hand side. Its vectors are contiguous, and x has any guess.
struct column_job {
  paired_columns b;
  paired_columns x;
  const krylov_options& options;
  accuracy_goal goal;
  column_place place;
  bool transposed = false;
  /// What was taken from the caller's b to make this one.
  out_of_reach unreachable = {};
  /// As in `linear_system`.
  std::shared_ptr<residual_finder> low_parts = nullptr;
};

/// Runs the steps that a `planner` gives until one solves the system, and leaves the best iterate
/// in x. It gives nothing if it comes upon null vectors that were not known.
std::optional<solver_report> solve_column(solver_state& state, const column_job& job);

}  // namespace clsolve::detail
