#pragma once

#include <clsolve/krylov.hpp>

#include "blas/vector.hpp"
#include "operator/operator.hpp"

#include <algorithm>

namespace clsolve::detail {

/// One run of a Krylov method, which solves A d = r from d = 0. The norm of r is near 1.
///
/// Everything else is the same for all methods, and is in restarts.cpp: scaling, stopping and
/// the report. A method's own residual drifts from the true one, so the true one is recomputed,
/// and the method restarted from it, until it meets the tolerance or stops falling.
struct cycle {
  executor& exec;
  operator_base& a;
  operator_base& m;
  /// The method may overwrite r.
  const work_vector& r;
  const work_vector& d;
  /// Whether the last run broke down, so that this one should not start the same way.
  bool after_breakdown;
  /// The iteration at which `proceed` will stop it, at the latest.
  extent last_iteration;
  /// The most vectors that GMRES may keep, and whether it also keeps their solves with m.
  extent longest_basis;
  bool flexible;
  /// The method calls this after each iteration with its residual's norm, or with nothing if that
  /// has not changed, and stops once the answer is false.
  std::function<bool(std::optional<double>)> proceed;

  work_vector new_vector() const { return {exec, r.ref().type, r.ref().rows}; }
};

/// A x = b, with the preconditioner m. It has been checked, and is not empty.
struct krylov_problem {
  executor& exec;
  operator_ref a;
  operator_ref m;
  matrix_ref b;
  matrix_ref x;
};

/// Solves until the norm of the true residual meets the tolerance, and leaves that residual in r.
solve_summary run_with_restarts(krylov_method method, const krylov_problem& problem,
                                const krylov_options& options, const work_vector& r);

constexpr extent default_iteration_limit = 1000;

/// Throws unless each is in its range.
void check_options(const krylov_options& options);
inline double default_tolerance(element_type type) { return is_double(type) ? 1e-8 : 1e-5; }
/// The relative residual at which one of the two tolerances is met.
inline double overall_tolerance(const krylov_options& options, element_type type, double b_norm) {
  const double relative = options.relative_tolerance.value_or(default_tolerance(type));
  return b_norm > 0 ? std::max(relative, options.absolute_tolerance / b_norm) : relative;
}
/// What happened, for the user.
const char* describe(solve_outcome outcome);

enum class cycle_end { stopped, breakdown, restart };

cycle_end run_cg(const cycle& c);
cycle_end run_bicgstab(const cycle& c);
cycle_end run_gmres(const cycle& c);
cycle_end run_minres(const cycle& c);

}  // namespace clsolve::detail
