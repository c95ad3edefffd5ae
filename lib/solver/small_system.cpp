#include "solver/small_system.hpp"

#include "batch/shared_pivots.hpp"
#include "blas/vector.hpp"
#include "solver/candidates.hpp"

namespace clsolve::detail {
namespace {

/// The lists are kept beside the fronts, so these bound what they add.
constexpr extent most_nonzeros = 300'000;
constexpr extent most_bytes = 20'000'000;
/// One group does all the work, with no vector instructions. On grids in a plane and in a volume,
/// fronts are quicker past this many multiply-adds for each entry of the factors.
constexpr double most_for_an_entry = 22;
/// After so many failures in a row, the pivots are planned again, and after twice as many no more.
constexpr int most_failures = 2;

/// Options about pivots are for the fronts, and only they prove a bound for an M-matrix.
bool is_plain_refactoring(solver_state& s, const active_step& kept, const krylov_options& given) {
  const solver_options& o = s.options;
  return kept.stale && is_sparse_direct(kept.step.method) && !kept.step.in_single &&
         !s.matrix.is_dense() && !s.matrix.is_singular() && s.matrix.facts().m_matrix_sign == 0 &&
         !o.ordering && !o.match && !o.pivot_tolerance && !o.pivot_threshold && !o.memory_limit &&
         o.estimate_error && !given.componentwise && !given.relative_tolerance &&
         given.max_iterations != 0;
}

}  // namespace

void small_system::plan(solver_state& s, const solver_step& step) {
  shared_.reset();
  step_ = step;
  if (s.matrix.on_device().csr().entries > most_nonzeros) return;
  executor& exec = s.ctx.executor();
  const direct_options kind = s.matrix.options_of(step, {});
  const whole_matrix a{s.matrix.host(), s.matrix.on_device().csr().entries};
  const shared_settings settings{.mirror = mirror_of_factors(a.matrix, kind.kind, kind.mirror),
                                 .must_be_definite = kind.kind == factorization::cholesky,
                                 .tolerance = default_tolerance(s.matrix.type())};
  shared_ = shared_solver::planned(
      exec, a, pivots_for_factors(a.matrix, settings.mirror, exec.profile(), most_for_an_entry),
      settings, most_bytes);
}

std::optional<solver_report> small_system::solve(solver_state& s, const matrix_ref& b,
                                                 const matrix_ref& x,
                                                 const krylov_options& options) {
  if (!s.current || !is_plain_refactoring(s, *s.current, options) || failures_ == 2 * most_failures)
    return std::nullopt;
  const active_step& kept = *s.current;
  const double start = s.ctx.executor().working_seconds();
  if (step_ != kept.step || failures_ == most_failures) plan(s, kept.step);
  if (!shared_) return std::nullopt;

  executor& exec = s.ctx.executor();
  const scratch found(exec, x.type, x.rows);
  list<member_result> results;
  shared_->solve(exec, {s.matrix.on_device().values(), b, found.ref()}, results);
  const member_result& one = results.front();
  if (one.verdict.outcome != solve_outcome::converged ||
      one.relative_residual > default_tolerance(x.type)) {
    failures_ += one.verdict.outcome == solve_outcome::not_finite && !one.effort.alone ? 0 : 1;
    return std::nullopt;
  }
  if (!one.is_well_conditioned) {
    s.finish_inspection();
    if (!s.current || s.matrix.is_singular()) return std::nullopt;
  }
  failures_ = 0;
  has_solved_last_ = true;
  ++s.solves;
  assign(exec, found.ref(), x);
  attempt_summary record = kept.record("its factors are so sparse that one launch does all");
  record.seconds = s.ctx.executor().working_seconds() - start;
  return s.report_of({.relative_residual = one.relative_residual,
                      .backward_error = one.backward_error,
                      .forward_error = one.verdict.forward_error},
                     {solver_attempt(std::move(record))}, std::nullopt, options);
}

}  // namespace clsolve::detail
