#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "solver/attempt.hpp"
#include "solver/explain.hpp"

#include <chrono>
#include <cmath>

namespace clsolve::detail {
namespace {

constexpr extent default_iterations = 10000;
/// An iterate with a larger relative residual may have gone astray, and is no guess for the next
/// step.
constexpr double worst_guess = 0.01;

bool is_ok(solve_outcome outcome) { return solve_report({outcome}).ok(); }

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// One solve: tries steps until one works, and keeps the best iterate.
class climber {
 public:
  climber(automatic_solver& s, const krylov_options& options) : s_(s), options_(options) {}

  solver_report run() {
    best_ = judge_start(s_, options_);
    finished_ = best_.outcome == solve_outcome::converged;
    if (!finished_ && s_.current) try_step(s_.current->step, s_.current->patient);
    if (!finished_) climb_ladder();
    if (best_.outcome == solve_outcome::singular) s_.current.reset();
    best_.iterations = iterations_;
    if (!is_ok(best_.outcome))
      best_.explanation =
          explain({best_.outcome, attempts_, skipped_, s_.options, stalled_, factored_});
    return {best_, std::move(attempts_), estimate_};
  }

 private:
  void climb_ladder() {
    // With new values, the step that has just failed may work from a new matching.
    if (s_.matrix.forget_stale_preparations()) tried_.clear();
    const std::vector<rung> ladder = ladder_for(s_.matrix.facts(), s_.options);
    for (auto r = ladder.begin(); r != ladder.end() && !finished_; ++r) {
      const bool last = std::all_of(r, ladder.end(), [&](const rung& later) {
        return later.step == r->step || is_known_too_costly(later);
      });
      if (is_worth_trying(*r)) try_step(r->step, last);
    }
    if (!finished_ && most_promising_) try_step(most_promising_->second, true);
  }

  bool was_tried(const solver_step& step) const { return std::ranges::count(tried_, step) > 0; }

  /// A dense step's cost is known at once, but a sparse one's takes an ordering.
  bool is_known_too_costly(const rung& r) const {
    return is_dense(r.step.method) && r.most_work && s_.matrix.work_of(r.step) > *r.most_work;
  }

  bool is_worth_trying(const rung& r) {
    solver_step unmatched = r.step;
    unmatched.match = false;
    if (was_tried(r.step)) return false;
    // Scaling alone changes the pivots of a dense LU, but not those of a sparse one.
    if (!is_dense(r.step.method) && was_tried(unmatched) && !s_.matrix.matching_moves_rows())
      return false;
    std::erase_if(skipped_, [&](const skipped_step& s) { return s.step == r.step; });
    if (!r.most_work) return true;
    try {
      const double work = s_.matrix.work_of(r.step);
      if (work <= *r.most_work) return true;
      skipped_.push_back({r.step, fmt::format("that would take {:.1e} multiplications, and it "
                                              "takes on at most {:.1e} unasked",
                                              work, *r.most_work)});
    } catch (const error& e) {
      if (e.code() != error_code::out_of_memory) throw;
      skipped_.push_back({r.step, e.what(), true});
    }
    return false;
  }

  void try_step(solver_step step, bool patient) {
    const auto start = std::chrono::steady_clock::now();
    const extent before = iterations_;
    attempt_summary record{step, ""};
    attempt_end end = set_up_and_solve(record, patient);
    const solve_outcome outcome = end.summary.outcome;
    const bool exhausted = iterations_ >= limit_ && outcome == solve_outcome::iteration_limit;
    finished_ = is_ok(outcome) || outcome == solve_outcome::cancelled ||
                outcome == solve_outcome::singular || exhausted;

    const double residual = std::max(end.summary.relative_residual, end.summary.worst_row_error);
    if (is_ok(outcome) || is_better(end.summary)) {
      assign(s_.ctx.executor(), s_.x.ref(), s_.best.ref());
      best_ = end.summary;
    }
    // A step that could not be tried says less about the system than one that failed.
    if (outcome != solve_outcome::memory_limit || attempts_.empty()) last_outcome_ = outcome;
    best_.outcome = last_outcome_;
    stalled_ = end.stalled;
    sensitivity_ = std::max(sensitivity_, end.sensitivity);
    if (end.slow && (!most_promising_ || residual < most_promising_->first))
      most_promising_ = {residual, step};
    if (outcome == solve_outcome::memory_limit) skipped_.push_back({step, end.reason, true});

    record.reason = end.reason.empty() && !is_ok(outcome) ? describe(outcome) : end.reason;
    record.iterations = iterations_ - before;
    record.seconds = seconds_since(start);
    attempts_.emplace_back(std::move(record));
    tried_.push_back(step);
    if (!finished_) s_.current.reset();
  }

  /// The rows' errors are known only for an iterate that got far, so they count only between two.
  bool is_better(const solve_summary& other) const {
    if (other.worst_row_error > 0 && best_.worst_row_error > 0 &&
        other.relative_residual < worst_guess && other.worst_row_error < best_.worst_row_error / 2)
      return true;
    return other.relative_residual < best_.relative_residual;
  }

  static attempt_end not_run(solve_outcome outcome, std::string reason = {}) {
    return {{.outcome = outcome, .relative_residual = HUGE_VAL}, std::move(reason)};
  }

  attempt_end set_up_and_solve(attempt_summary& record, bool patient) {
    const auto start = std::chrono::steady_clock::now();
    estimate_.reset();
    if ((!s_.current || s_.current->stale) && !keep_going({}))
      return not_run(solve_outcome::cancelled);
    try {
      const automatic_solver::equipment& equipment = set_up(record.step, patient);
      const approximate_inverse& inverse = *equipment.inverse;
      estimate_ = inverse.reciprocal_condition();
      record.shift = inverse.shift();
      const std::optional<std::string> fault = inverse.fault();
      record.setup_seconds = seconds_since(start);
      attempt_end end =
          fault ? not_run(solve_outcome::preconditioner_failed, *fault) : solve_with(equipment);
      look_for_singular(record.step, inverse, end);
      return end;
    } catch (const error& e) {
      // A dense matrix is matched only now, and that can show it to be structurally singular.
      if (e.code() == error_code::numerical_failure)
        return not_run(solve_outcome::singular, e.what());
      if (e.code() != error_code::out_of_memory) throw;
      return not_run(solve_outcome::memory_limit, e.what());
    }
  }

  const automatic_solver::equipment& set_up(const solver_step& step, bool patient) {
    if (s_.current) {
      if (s_.current->stale) s_.current->inverse->refresh();
      s_.current->stale = false;
      return *s_.current;
    }
    const extent bytes = spend(s_.matrix.memory_limit() - bytes_of(s_.matrix.host()),
                               bytes_for_vectors(s_, step, options_), "the vectors");
    const auto make = is_dense(step.method) ? make_dense_inverse : make_sparse_inverse;
    s_.current = {step, make(s_.ctx, s_.matrix, step, bytes), patient};
    return *s_.current;
  }

  attempt_end solve_with(const automatic_solver::equipment& equipment) {
    const bool guessed = options_.use_initial_guess || best_.relative_residual < worst_guess;
    if (guessed) assign(s_.ctx.executor(), s_.best.ref(), s_.x.ref());
    return attempt_solve(s_, equipment,
                         {options_, limit_ - iterations_, iterations_, guessed, sensitivity_,
                          [this](std::optional<double> residual) { return keep_going(residual); }});
  }

  /// After a step has failed, its factors may show that no other would do better.
  void look_for_singular(const solver_step& step, const approximate_inverse& inverse,
                         attempt_end& end) {
    solve_outcome& outcome = end.summary.outcome;
    if (is_ok(outcome) || outcome == solve_outcome::cancelled) return;
    if (outcome != solve_outcome::iteration_limit && is_complete_lu(step)) {
      if (estimate_ > std::sqrt(epsilon_of(s_.b.ref().type))) {
        end.reason = "the matrix is well conditioned, but rounding errors grew in its factors";
      } else {
        factored_ = true;
      }
    }
    if (!inverse.shows_singular()) return;
    if (end.reason.empty()) end.reason = describe(outcome);
    outcome = solve_outcome::singular;
  }

  /// Counts an iteration if there is a new residual, and asks the caller.
  bool keep_going(std::optional<double> residual) {
    if (residual) ++iterations_;
    return !options_.progress ||
           options_.progress(
               {iterations_, residual.value_or(best_.relative_residual), std::ssize(attempts_)});
  }

  automatic_solver& s_;
  const krylov_options& options_;
  extent limit_ = options_.max_iterations.value_or(default_iterations);

  extent iterations_ = 0;
  bool finished_ = false;
  double sensitivity_ = 0;
  /// The figures of the best iterate, and the outcome of the solve so far.
  solve_summary best_;
  solve_outcome last_outcome_ = solve_outcome::iteration_limit;
  std::optional<double> estimate_;
  std::vector<solver_attempt> attempts_;
  std::vector<solver_step> tried_;
  std::vector<skipped_step> skipped_;
  /// As in `failed_climb`.
  bool stalled_ = false;
  bool factored_ = false;
  /// Of the steps that were left for being slow, the one with the least residual.
  std::optional<std::pair<double, solver_step>> most_promising_;
};

}  // namespace

solver_report climb(automatic_solver& solver, const krylov_options& options) {
  return climber(solver, options).run();
}

}  // namespace clsolve::detail
