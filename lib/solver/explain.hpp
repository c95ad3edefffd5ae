#pragma once

#include <clsolve/solver.hpp>

#include <vector>

namespace clsolve::detail {

/// A step that was passed over without being tried.
struct skipped_step {
  solver_step step;
  std::string reason;
  bool for_memory = false;
};

/// What a `solver` did in a solve that failed.
struct failed_climb {
  solve_outcome outcome;
  const std::vector<solver_attempt>& attempts;
  const std::vector<skipped_step>& skipped;
  const solver_options& options;
  /// Whether the last iteration had stopped gaining when it reached the limit.
  bool stalled = false;
  /// Whether a complete LU was computed, and still gave no solution.
  bool factored = false;
};

/// Sentences on why it failed, what was skipped, and what to try. They spell options as
/// `solver_options` and `krylov_options` do.
std::string explain(const failed_climb& climb);

}  // namespace clsolve::detail
