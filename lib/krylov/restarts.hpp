#pragma once

#include <clsolve/krylov.hpp>

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// One run of a Krylov method, which solves A d = r from d = 0. The norm of r is near 1.
struct cycle {
  const context& ctx;
  const operator_ref& a;
  const operator_ref& m;
  /// The method may overwrite r.
  const scratch& r;
  const scratch& d;
  /// Whether the last run broke down, so that this one should not start the same way.
  bool after_breakdown;
  /// The method calls this after each iteration with its residual's norm, and returns once the
  /// answer is false. It also returns if it breaks down.
  std::function<bool(double)> proceed;
};

using krylov_method = void (*)(const cycle&);

/// Everything that the methods share: checks, scaling, stopping and the report. A method's own
/// residual drifts from the true one, so the true one is recomputed, and the method restarted from
/// it, until it meets the tolerance or stops falling.
solve_report solve_with_restarts(krylov_method method, const context& ctx, const operator_ref& a,
                                 const operator_ref& m, const matrix_ref& b, const matrix_ref& x,
                                 const krylov_options& options);

}  // namespace clsolve::detail
