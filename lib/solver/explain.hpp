#pragma once

#include "accuracy/null_space.hpp"
#include "direct/front_factors.hpp"
#include "solver/planner.hpp"

namespace clsolve::detail {

/// What a `solver` did in a solve that failed.
struct failed_solve {
  solve_outcome outcome;
  const std::vector<solver_attempt>& attempts;
  const std::vector<skipped_step>& skipped;
  const solver_options& options;
  /// Whether the last iteration had stopped gaining when it reached the limit.
  bool stalled = false;
  /// Whether complete factors were computed, and still gave no solution.
  bool factored = false;
  /// What is wrong with the best x, though its residual may be small.
  std::string doubt = {};
  /// If b is known to be out of reach: by how much, and what was allowed.
  out_of_reach unreachable = {};
  double tolerance = 0;
};

/// Sentences on why it failed, what was skipped, and what to try. They spell options as
/// `list_options` does.
std::string explain(const failed_solve& failure);

/// The greatest part of b along a null vector of A's adjoint that the factors show, over its norm.
/// With `transposed`, b is for A's transpose. Waits.
double unreachable_part(executor& exec, front_factors& factors, const matrix_ref& b,
                        bool transposed);

}  // namespace clsolve::detail
