#pragma once

#include <clsolve/krylov.hpp>

#include "krylov/vector.hpp"

namespace clsolve::detail {

/// One run of a Krylov method, which solves A d = r from d = 0. The norm of r is near 1.
///
/// Everything else is the same for all methods, and is in restarts.cpp: checks, scaling, stopping
/// and the report. A method's own residual drifts from the true one, so the true one is recomputed,
/// and the method restarted from it, until it meets the tolerance or stops falling.
struct cycle {
  const context& ctx;
  const operator_ref& a;
  const operator_ref& m;
  /// The method may overwrite r.
  const work_vector& r;
  const work_vector& d;
  /// Whether the last run broke down, so that this one should not start the same way.
  bool after_breakdown;
  /// The most vectors that GMRES may keep, and whether it also keeps their solves with m.
  extent longest_basis;
  bool flexible;
  /// The method calls this after each iteration with its residual's norm, or with nothing if that
  /// has not changed, and stops once the answer is false.
  std::function<bool(std::optional<double>)> proceed;

  work_vector new_vector() const { return {ctx.executor(), r.ref().type, r.ref().rows}; }
};

/// Throws unless each is in its range.
void check_options(const krylov_options& options);
inline double relative_tolerance_of(const krylov_options& options, element_type type) {
  return options.relative_tolerance.value_or(is_double(type) ? 1e-8 : 1e-5);
}
/// What happened, for the user.
const char* describe(solve_outcome outcome);

enum class cycle_end { stopped, breakdown, restart };

cycle_end run_cg(const cycle& c);
cycle_end run_bicgstab(const cycle& c);
cycle_end run_gmres(const cycle& c);

}  // namespace clsolve::detail
