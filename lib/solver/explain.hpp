#pragma once

#include "solver/step_chooser.hpp"

namespace clsolve::detail {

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
  /// As from `unreachable_part`.
  std::optional<double> unreachable = std::nullopt;
};

/// Sentences on why it failed, what was skipped, and what to try. They spell options as
/// `solver_options` and `krylov_options` do.
std::string explain(const failed_climb& climb);

}  // namespace clsolve::detail
