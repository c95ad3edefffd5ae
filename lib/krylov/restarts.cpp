#include "krylov/restarts.hpp"

#include "blas/reductions.hpp"
#include "krylov/verdict.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

using cycle_runner = cycle_end (*)(const cycle&);

double ratio(double part, double whole) { return part == 0 ? 0 : part / whole; }

class restarted_solve {
 public:
  restarted_solve(const krylov_problem& problem, const krylov_options& options,
                  const work_vector& r)
      : exec_(problem.exec),
        a_(*problem.a),
        m_(*problem.m),
        b_(problem.b),
        x_(problem.x),
        options_(options),
        r_(r),
        d_(exec_, x_.type, x_.rows),
        epsilon_(epsilon_of(x_.type)),
        b_norm_(nrm2(exec_, b_)),
        tolerance_(overall_tolerance(options, x_.type, b_norm_)),
        target_(tolerance_ * b_norm_) {}

  solve_summary run(cycle_runner method) {
    const solve_outcome outcome = judge(iterate(method));
    return {outcome, iterations_, ratio(residual_, b_norm_), ratio(residual_, magnitude_),
            ratio(epsilon_ * magnitude_, b_norm_)};
  }

 private:
  solve_outcome iterate(cycle_runner method) {
    if (!options_.use_initial_guess || b_norm_ == 0) set_zero(exec_, x_);
    measure();
    if (!std::isfinite(residual_)) return solve_outcome::not_finite;
    if (m_.first_fault().fault != pivot_fault::none) return solve_outcome::preconditioner_failed;

    bool after_breakdown = false;
    while (residual_ > aim()) {
      if (iterations_ >= limit_) return solve_outcome::iteration_limit;
      const double before = residual_;
      const cycle_end end = run_cycle(method, after_breakdown);
      measure();
      if (residual_ <= aim()) break;
      if (!std::isfinite(residual_)) return solve_outcome::not_finite;
      if (stopped_for_) return *stopped_for_;
      if (const auto outcome = why_stuck(end, before, after_breakdown)) return *outcome;
      after_breakdown = end == cycle_end::breakdown;
    }
    return solve_outcome::converged;
  }

  /// Nothing if another cycle is worth running, after one that began with the residual `before`.
  std::optional<solve_outcome> why_stuck(cycle_end end, double before, bool after_breakdown) const {
    if (residual_ <= before / 2) return std::nullopt;
    // Restarted GMRES, or any method near its goal, may gain little, but gains what it claims.
    const bool gained = residual_ <= 0.999 * before;
    if (end != cycle_end::breakdown && gained && residual_ <= 1.25 * claimed_) return std::nullopt;
    if (judge(solve_outcome::stagnation) == solve_outcome::precision_limit)
      return solve_outcome::stagnation;
    if (end == cycle_end::stopped || (end == cycle_end::restart && !gained))
      return solve_outcome::stagnation;
    if (end == cycle_end::breakdown && after_breakdown) return solve_outcome::breakdown;
    return std::nullopt;
  }

  /// Improves x by solving for its error.
  cycle_end run_cycle(cycle_runner method, bool after_breakdown) {
    // This keeps the method's squares in range.
    const double scale = power_of_two_near(residual_, x_.type);
    axpby(exec_, 0, r_.ref(), 1 / scale, r_.ref());
    set_zero(exec_, d_.ref());

    // Rounding x alone leaves a residual of about epsilon times the magnitude, so aim no lower.
    const double goal = std::min(std::max(aim(), epsilon_ * magnitude_ / 8), 0.9 * residual_);
    double residual = residual_;
    // From a residual this large, rounding leaves nothing to come back to.
    const auto diverged = [&] { return residual / scale * epsilon_ > 1; };
    const auto proceed = [&](std::optional<double> scaled_residual) {
      if (scaled_residual) residual = *scaled_residual * scale;
      ++iterations_;
      const bool wanted =
          !options_.progress || options_.progress({iterations_, residual / b_norm_});
      if (!std::isfinite(residual)) {
        stopped_for_ = solve_outcome::not_finite;
      } else if (!wanted) {
        stopped_for_ = solve_outcome::cancelled;
      } else if (residual > goal && iterations_ >= limit_) {
        stopped_for_ = solve_outcome::iteration_limit;
      }
      return !stopped_for_ && residual > goal && !diverged();
    };
    const extent basis = std::min(options_.restart, limit_);
    if (!iterated_) iterated_ = a_.for_iterations(exec_);
    const cycle_end end = method({exec_, *iterated_, m_, r_, d_, after_breakdown,
                                  limit_ - iterations_, basis, options_.flexible, proceed});
    claimed_ = residual;
    // GMRES's last solve with the preconditioner comes after its last residual.
    if (!std::isfinite(nrm2(exec_, d_.ref()))) stopped_for_ = solve_outcome::not_finite;
    if (stopped_for_ == solve_outcome::not_finite || diverged()) return cycle_end::breakdown;
    axpby(exec_, scale, d_.ref(), 1, x_);
    return end;
  }

  /// Leaves the true residual in r, and updates its norm and the magnitude.
  void measure() {
    magnitude_ = b_norm_;
    if (iterations_ == 0 && !options_.use_initial_guess) {
      assign(exec_, b_, r_.ref());
      residual_ = b_norm_;
      return;
    }
    scramble(exec_, x_, d_);
    multiply_d();
    magnitude_ += nrm2(exec_, r_.ref());
    assign(exec_, x_, d_.ref());
    multiply_d();
    axpby(exec_, 1, b_, -1, r_.ref());
    residual_ = nrm2(exec_, r_.ref());
  }

  /// A little below the target, so that rounding in the residual does not hide a miss.
  double aim() const { return std::max(target_ - epsilon_ * magnitude_, target_ / 2); }

  void multiply_d() { a_.apply(exec_, d_.ref(), r_.ref()); }

  solve_outcome judge(solve_outcome stopped) const {
    return verdict({ratio(residual_, b_norm_), ratio(residual_, magnitude_)}, tolerance_, x_.type,
                   stopped);
  }

  executor& exec_;
  operator_base& a_;
  /// A, as the cycles apply it.
  operator_ref iterated_;
  operator_base& m_;
  matrix_ref b_;
  matrix_ref x_;
  const krylov_options& options_;
  const work_vector& r_;
  work_vector d_;
  double epsilon_;
  double b_norm_;
  double tolerance_;
  double target_;
  extent limit_ = options_.max_iterations.value_or(default_iteration_limit);
  extent iterations_ = 0;
  /// Set when a cycle was stopped for a reason that ends the solve.
  std::optional<solve_outcome> stopped_for_;
  double residual_ = 0;
  /// What the last cycle took the residual to be.
  double claimed_ = 0;
  /// ||b|| plus the norm of A times a scrambled x. Random signs stop the terms of A x from
  /// cancelling, so this is the size of what is rounded in b - A x, and at most ||b|| + ||A||
  /// ||x||.
  double magnitude_ = 0;
};

}  // namespace

solve_summary run_with_restarts(krylov_method method, const krylov_problem& problem,
                                const krylov_options& options, const work_vector& r) {
  constexpr std::array runners{run_cg, run_bicgstab, run_gmres, run_minres};
  return restarted_solve(problem, options, r).run(runners.at(static_cast<std::size_t>(method)));
}

}  // namespace clsolve::detail
