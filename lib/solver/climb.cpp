#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "solver/solver.hpp"

#include <chrono>
#include <cmath>

namespace clsolve::detail {
namespace {

constexpr extent default_iterations = 10000;
/// Complete factors that need more refinement than this are not accurate enough to be worth it.
constexpr extent most_refinements = 100;

krylov_method krylov_method_of(solver_method method) {
  if (method == solver_method::cg) return krylov_method::cg;
  return method == solver_method::bicgstab ? krylov_method::bicgstab : krylov_method::gmres;
}

/// How one step ended.
struct ending {
  solve_summary summary;
  /// Why it did not solve the system, where the outcome does not say it all.
  std::string reason = {};
  /// Whether it was left only for being slow.
  bool slow = false;
};

bool is_ok(solve_outcome outcome) { return solve_report({outcome}).ok(); }

/// One solve: tries steps until one works, and keeps the best iterate.
class climber {
 public:
  climber(automatic_solver& s, const krylov_options& options) : s_(s), options_(options) {}

  solver_report run() {
    // No iteration is allowed here, so this only measures where the solve starts.
    best_ = iterate(krylov_method::cg, {n_, n_, nullptr, nullptr}, s_.b.ref(), s_.best.ref(),
                    limited(options_.use_initial_guess, 0));
    finished_ = best_.outcome == solve_outcome::converged;
    if (!finished_ && s_.current) attempt(s_.current->step, s_.current->patient);
    if (!finished_) climb_ladder();
    if (best_.outcome == solve_outcome::singular) s_.current.reset();
    best_.iterations = iterations_;
    return {best_, std::move(attempts_), estimate_};
  }

 private:
  void climb_ladder() {
    // With new values, the step that has just failed may work from a new matching.
    if (s_.matrix.forget_stale_preparations()) tried_.clear();
    const std::vector<rung> ladder = ladder_for(s_.matrix.facts(), s_.options);
    for (auto r = ladder.begin(); r != ladder.end() && !finished_; ++r) {
      const bool last =
          std::all_of(r, ladder.end(), [&](const rung& later) { return later.step == r->step; });
      if (is_worth_trying(*r)) attempt(r->step, last);
    }
    if (!finished_ && most_promising_) attempt(most_promising_->second, true);
  }

  bool was_tried(const solver_step& step) const { return std::ranges::count(tried_, step) > 0; }

  bool is_worth_trying(const rung& r) {
    solver_step unmatched = r.step;
    unmatched.match = false;
    if (was_tried(r.step)) return false;
    if (was_tried(unmatched) && !s_.matrix.matching_moves_rows()) return false;
    return !r.most_work || s_.matrix.work_of(r.step) <= *r.most_work;
  }

  void attempt(solver_step step, bool patient) {
    const auto start = std::chrono::steady_clock::now();
    const extent before = iterations_;
    ending end = try_step(step, patient);
    const solve_outcome outcome = end.summary.outcome;
    const bool exhausted = iterations_ >= limit_ && outcome == solve_outcome::iteration_limit;
    finished_ = is_ok(outcome) || outcome == solve_outcome::cancelled ||
                outcome == solve_outcome::singular || exhausted;

    const double residual = end.summary.relative_residual;
    if (is_ok(outcome) || residual < best_.relative_residual) {
      assign(exec_, s_.x.ref(), s_.best.ref());
      best_ = end.summary;
    }
    // A step that could not be tried says less about the system than one that failed.
    if (outcome != solve_outcome::memory_limit || attempts_.empty()) best_.outcome = outcome;
    if (end.slow && (!most_promising_ || residual < most_promising_->first))
      most_promising_ = {residual, step};

    if (end.reason.empty() && !is_ok(outcome)) end.reason = describe(outcome);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    attempts_.emplace_back(attempt_summary{step, end.reason, iterations_ - before, taken.count()});
    tried_.push_back(step);
    if (!finished_) s_.current.reset();
  }

  static ending not_run(solve_outcome outcome, std::string reason = {}) {
    return {{.outcome = outcome, .relative_residual = HUGE_VAL}, std::move(reason)};
  }

  ending try_step(const solver_step& step, bool patient) {
    estimate_.reset();
    if (!s_.current && !keep_going(best_.relative_residual))
      return not_run(solve_outcome::cancelled);
    try {
      if (!s_.current) s_.current = {step, equip(step), patient};
      const approximate_inverse& inverse = *s_.current->inverse;
      estimate_ = inverse.reciprocal_condition();
      const std::optional<std::string> fault = inverse.fault();
      ending end = fault ? not_run(solve_outcome::preconditioner_failed, *fault)
                         : solve_with(step, inverse.as_operator(), patient);
      judge_singular(step, inverse, end);
      return end;
    } catch (const error& e) {
      if (e.code() != error_code::out_of_memory) throw;
      return not_run(solve_outcome::memory_limit, e.what());
    }
  }

  std::unique_ptr<approximate_inverse> equip(const solver_step& step) {
    // Besides the method's own: three of the solver's, and seven of the test for a singular matrix.
    const bool gmres = krylov_method_of(step.method) == krylov_method::gmres;
    const extent vectors =
        ((gmres ? 2 * std::min(options_.restart, n_) + 4 : 8) + 10) * (n_ + 16) * size_of(type_);
    const extent bytes =
        spend(s_.matrix.memory_limit() - bytes_of(s_.matrix.host()), vectors, "the vectors");
    if (is_dense(step.method)) return make_dense_inverse(s_.ctx, s_.matrix, step.method, bytes);
    return make_sparse_inverse(s_.ctx, s_.matrix, step, bytes);
  }

  /// Complete factors solve the system outright, and GMRES refines that only if it has to.
  ending solve_with(const solver_step& step, const operator_ref& m, bool patient) {
    const bool iterative = is_iterative(step.method);
    const matrix_ref& x = s_.x.ref();
    if (!iterative) m.apply(s_.ctx, s_.b.ref(), x);
    // An earlier step's iterate is no guess if that step went astray, but then it is not the best.
    const bool guessed = options_.use_initial_guess || best_.relative_residual < 1e-2;
    if (iterative && guessed) assign(exec_, s_.best.ref(), x);

    const extent left = limit_ - iterations_;
    krylov_options options =
        limited(!iterative || guessed, iterative ? left : std::min(left, most_refinements));
    // Single precision's default tolerance is a hundred epsilons, and a few iterations more are
    // cheap.
    const bool polish =
        !is_double(type_) && !options_.relative_tolerance && options_.absolute_tolerance == 0;
    const double aim = polish ? tolerance_ / 10 : tolerance_;
    if (polish) options.relative_tolerance = aim;
    // Below epsilon there is nothing to extrapolate to.
    pace watch(std::min(patience_for(n_), left), std::max(aim, epsilon_of(type_)));
    bool slow = false;
    options.progress = [&](const solve_progress& now) {
      ++iterations_;
      if (!keep_going(now.relative_residual())) return false;
      slow = iterative && !patient && watch.is_hopeless(now.relative_residual());
      return !slow;
    };
    ending end{iterate(krylov_method_of(step.method), m, s_.b.ref(), x, options)};
    if (end.summary.relative_residual <= tolerance_) end.summary.outcome = solve_outcome::converged;
    if (end.summary.outcome == solve_outcome::cancelled && slow) {
      end.summary.outcome = solve_outcome::stagnation;
      end.reason =
          fmt::format("too slow: the relative residual was {:.1e}", end.summary.relative_residual);
      end.slow = true;
    }
    confirm(end.summary);
    return end;
  }

  /// A residual within rounding of the tolerance is recomputed in extended precision.
  void confirm(solve_summary& summary) const {
    if (summary.outcome != solve_outcome::converged ||
        summary.relative_residual + summary.rounding <= tolerance_)
      return;
    summary.relative_residual = s_.matrix.exact_residual(s_.b.ref(), s_.x.ref());
    if (summary.relative_residual > tolerance_) summary.outcome = solve_outcome::precision_limit;
  }

  /// On a singular system x can grow until what is inconsistent in b looks like rounding. So the
  /// precision is blamed for a large residual just when a random right-hand side can be solved too.
  void judge_singular(const solver_step& step, const approximate_inverse& inverse, ending& end) {
    solve_outcome& outcome = end.summary.outcome;
    if (outcome == solve_outcome::converged || outcome == solve_outcome::cancelled) return;
    const double epsilon = epsilon_of(type_);
    if (outcome == solve_outcome::precision_limit &&
        end.summary.relative_residual <= 1000 * epsilon)
      return;
    const bool stuck = outcome == solve_outcome::stagnation && !end.slow &&
                       end.summary.backward_error <= 16 * epsilon;
    if (outcome == solve_outcome::precision_limit || stuck) {
      outcome = solve_random_system(step, inverse.as_operator());
      if (outcome == solve_outcome::converged)
        outcome = solve_outcome::precision_limit;
      else if (outcome != solve_outcome::cancelled)
        outcome = solve_outcome::stagnation;
      if (outcome != solve_outcome::stagnation) return;
      end.reason = "it cannot solve for a random right-hand side";
    }
    if (!inverse.shows_singular()) return;
    if (end.reason.empty()) end.reason = describe(outcome);
    outcome = solve_outcome::singular;
  }

  /// About 1 / sqrt(n) of a random vector lies along any direction that A cannot produce. The rows
  /// are scaled, so that small ones count as much as large ones.
  solve_outcome solve_random_system(const solver_step& step, const operator_ref& m) {
    std::vector<double> scales = s_.matrix.row_scales();
    const preparation same(n_);
    const scaled_permutation scale(exec_, type_, same.row_order(), scales);
    for (double& factor : scales) factor = 1 / factor;
    const scaled_permutation unscale(exec_, type_, same.row_order(), scales);
    const work_vector b(exec_, type_, n_);
    const work_vector x(exec_, type_, n_);
    const work_vector between(exec_, type_, n_);
    const auto product = [&, a = s_.matrix.on_device().as_operator()](
                             const context& ctx, const matrix_ref& from, const matrix_ref& to) {
      a.apply(ctx, from, between.ref());
      scale.apply(exec_, between.ref(), to);
    };
    const auto solve = [&](const context& ctx, const matrix_ref& from, const matrix_ref& to) {
      unscale.apply(exec_, from, m.apply ? between.ref() : to);
      if (m.apply) m.apply(ctx, between.ref(), to);
    };
    fill_with_noise(exec_, b);
    krylov_options options = limited(false, std::max(4 * iterations_, most_refinements));
    options.relative_tolerance = 0.01 / std::sqrt(static_cast<double>(n_));
    options.absolute_tolerance = 0;
    options.progress = [&](const solve_progress& /*of another system*/) {
      return keep_going(best_.relative_residual);
    };
    const auto method =
        step.method == solver_method::cg ? krylov_method::bicgstab : krylov_method_of(step.method);
    return krylov_solve(method, s_.ctx, {n_, n_, product, nullptr}, {n_, n_, solve, nullptr},
                        b.ref(), x.ref(), options)
        .outcome();
  }

  krylov_options limited(bool guessed, extent iterations) const {
    return {options_.relative_tolerance,
            options_.absolute_tolerance,
            iterations,
            guessed,
            nullptr,
            options_.restart,
            true};
  }

  solve_summary iterate(krylov_method method, const operator_ref& m, const matrix_ref& b,
                        const matrix_ref& x, const krylov_options& options) const {
    return krylov_solve(method, s_.ctx, s_.matrix.on_device().as_operator(), m, b, x, options)
        .summary();
  }

  bool keep_going(double residual) const {
    return !options_.progress || options_.progress({iterations_, residual, std::ssize(attempts_)});
  }

  automatic_solver& s_;
  const krylov_options& options_;
  executor& exec_ = s_.ctx.executor();
  element_type type_ = s_.b.ref().type;
  extent n_ = s_.b.ref().rows;
  extent limit_ = options_.max_iterations.value_or(default_iterations);
  /// Relative to b, whichever way it was given.
  double tolerance_ = std::max(
      relative_tolerance_of(options_, type_),
      options_.absolute_tolerance > 0 ? options_.absolute_tolerance / norm(exec_, s_.b.ref()) : 0);

  extent iterations_ = 0;
  bool finished_ = false;
  /// The figures of the best iterate, and the outcome of the solve so far.
  solve_summary best_;
  std::optional<double> estimate_;
  std::vector<solver_attempt> attempts_;
  std::vector<solver_step> tried_;
  /// Of the steps that were left for being slow, the one with the least residual.
  std::optional<std::pair<double, solver_step>> most_promising_;
};

}  // namespace

solver_report climb(automatic_solver& solver, const krylov_options& options) {
  return climber(solver, options).run();
}

}  // namespace clsolve::detail
