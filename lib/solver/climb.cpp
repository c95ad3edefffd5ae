#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "solver/attempt.hpp"
#include "solver/diagnosis.hpp"
#include "solver/explain.hpp"
#include "solver/memory.hpp"
#include "solver/pace.hpp"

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

/// Iterates are compared by the norms of their residuals. The error of the worst row is measured
/// only once that norm is small, so it decides only if both iterates have one.
bool is_better(const solve_summary& one, const solve_summary& other) {
  const bool both_have_row_errors = one.worst_row_error > 0 && other.worst_row_error > 0;
  if (both_have_row_errors && one.relative_residual < worst_guess &&
      one.worst_row_error < other.worst_row_error / 2)
    return true;
  return one.relative_residual < other.relative_residual;
}

attempt_end not_run(solve_outcome outcome, std::string reason = {}) {
  return {{.outcome = outcome, .relative_residual = HUGE_VAL}, std::move(reason)};
}

/// One solve: runs the steps that a `step_chooser` gives until one works, and keeps the best
/// iterate.
class climber {
 public:
  climber(automatic_solver& s, const krylov_options& options) : s_(s), options_(options) {}

  solver_report run() {
    best_ = judge_start(s_, options_);
    finished_ = best_.outcome == solve_outcome::converged;
    if (s_.current && is_colour_trial(s_.current->step) && !wants_colours()) s_.current.reset();
    if (!finished_ && s_.current) try_step({s_.current->step, s_.current->patient});
    // With new values, the step that has just failed may work from a new matching.
    if (!finished_ && s_.matrix.forget_stale_preparations()) steps_.forget_tried();
    while (!finished_) {
      const std::optional<step_chooser::choice> chosen = steps_.next();
      if (!chosen) break;
      try_step(*chosen);
    }

    if (best_.outcome == solve_outcome::singular) s_.current.reset();
    best_.iterations = iterations_;
    if (!is_ok(best_.outcome))
      best_.explanation =
          explain({best_.outcome, attempts_, steps_.skipped(), s_.options, stalled_, factored_});
    return {best_, std::move(attempts_), estimate_};
  }

 private:
  /// A multicolour order fills a GPU, but takes more iterations. Under a tight limit it could use
  /// up those that the matrix's own order needs.
  bool wants_colours() const {
    return !exec_.target(type_).cpu() &&
           limit_ >= std::min(default_iterations, 3 * patience_for(s_.b.ref().rows));
  }

  bool is_colour_trial(const solver_step& step) const {
    return step.ordering == ordering::multicolour && !s_.options.ordering;
  }

  void try_step(const step_chooser::choice& chosen) {
    const auto start = std::chrono::steady_clock::now();
    const extent before = iterations_;
    attempt_summary record{chosen.step, ""};
    const attempt_end end = set_up_and_solve(record, chosen.patient);
    const solve_outcome outcome = end.summary.outcome;
    const bool exhausted = iterations_ >= limit_ && outcome == solve_outcome::iteration_limit;
    finished_ = is_ok(outcome) || outcome == solve_outcome::cancelled ||
                outcome == solve_outcome::singular || exhausted;
    // The matrix's own order starts afresh, since from another iterate its pace would seem slower.
    keep_findings(end, finished_ || chosen.patient || !is_colour_trial(chosen.step));
    tell_chooser(chosen.step, end);

    record.reason = end.reason.empty() && !is_ok(outcome) ? describe(outcome) : end.reason;
    record.iterations = iterations_ - before;
    record.seconds = seconds_since(start);
    attempts_.emplace_back(std::move(record));
    if (!finished_) s_.current.reset();
  }

  void keep_findings(const attempt_end& end, bool offers_iterate) {
    const solve_outcome outcome = end.summary.outcome;
    if (is_ok(outcome) || (offers_iterate && is_better(end.summary, best_))) {
      assign(exec_, s_.x.ref(), s_.best.ref());
      best_ = end.summary;
    }
    // The solve's outcome is that of the last step that ran. It is `memory_limit` only if none did.
    if (outcome != solve_outcome::memory_limit || attempts_.empty()) last_outcome_ = outcome;
    best_.outcome = last_outcome_;
    stalled_ = end.stalled;
    sensitivity_ = std::max(sensitivity_, end.sensitivity);
  }

  void tell_chooser(const solver_step& step, const attempt_end& end) {
    steps_.note_tried(step);
    if (end.slow)
      steps_.note_slow(step, std::max(end.summary.relative_residual, end.summary.worst_row_error));
    if (end.summary.outcome == solve_outcome::memory_limit)
      steps_.note_out_of_memory(step, end.reason);
  }

  attempt_end set_up_and_solve(attempt_summary& record, bool patient) {
    const auto start = std::chrono::steady_clock::now();
    estimate_.reset();
    if ((!s_.current || s_.current->stale) && !keep_going({}))
      return not_run(solve_outcome::cancelled);
    try {
      const active_step& active = set_up(record.step, patient);
      const operator_notes notes = active.inverse->of_system()->notes();
      estimate_ = notes.reciprocal_condition;
      record.step.ordering = notes.ordering.value_or(record.step.ordering);
      if (is_iterative(record.step.method)) record.shift = notes.shift;
      record.hierarchy = notes.hierarchy;
      const std::optional<std::string> fault = active.inverse->fault();
      record.setup_seconds = seconds_since(start);
      attempt_end end =
          fault ? not_run(solve_outcome::preconditioner_failed, *fault) : solve_with(active);
      if (!is_ok(end.summary.outcome) && end.summary.outcome != solve_outcome::cancelled)
        diagnose(active, end);
      return end;
    } catch (const error& e) {
      // Matching a dense matrix is put off until a step needs it. It throws this if the matrix is
      // structurally singular.
      if (e.code() == error_code::numerical_failure)
        return not_run(solve_outcome::singular, e.what());
      if (e.code() == error_code::cancelled) return not_run(solve_outcome::cancelled);
      if (e.code() != error_code::out_of_memory) throw;
      return not_run(solve_outcome::memory_limit, e.what());
    }
  }

  const active_step& set_up(const solver_step& step, bool patient) {
    if (s_.current) {
      if (s_.current->stale) s_.current->inverse->refresh();
      s_.current->stale = false;
      return *s_.current;
    }
    const extent bytes = spend(
        s_.matrix.memory_limit() - s_.matrix.bytes(),
        bytes_for_vectors(type_, s_.b.ref().rows, step.method, options_.restart), "the vectors");
    std::function<bool()> asks;
    if (options_.progress) asks = [this] { return keep_going({}); };
    s_.current = {step,
                  std::make_unique<step_inverse>(exec_, s_.matrix, step, s_.options, bytes, asks),
                  patient};
    return *s_.current;
  }

  attempt_end solve_with(const active_step& active) {
    const bool guessed = options_.use_initial_guess || best_.relative_residual < worst_guess;
    if (guessed) assign(exec_, s_.best.ref(), s_.x.ref());
    return attempt_solve(s_, active,
                         {options_, limit_ - iterations_, iterations_, guessed, sensitivity_,
                          [this](std::optional<double> residual) { return keep_going(residual); }});
  }

  /// Asks the factors of a step that has failed why, and whether the matrix is singular.
  void diagnose(const active_step& failed, attempt_end& end) {
    solve_outcome& outcome = end.summary.outcome;
    if (outcome != solve_outcome::iteration_limit && is_complete_lu(failed.step)) {
      if (shows_well_conditioned(*failed.inverse, type_)) {
        end.reason = "the matrix is well conditioned, but rounding errors grew in its factors";
      } else {
        factored_ = true;
      }
    }
    if (!shows_singular(exec_, s_.matrix.facts(), failed.step, *failed.inverse)) return;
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
  executor& exec_ = s_.ctx.executor();
  element_type type_ = s_.b.ref().type;
  extent limit_ = options_.max_iterations.value_or(default_iterations);
  step_chooser steps_{s_.matrix, s_.options, wants_colours()};

  extent iterations_ = 0;
  bool finished_ = false;
  double sensitivity_ = 0;
  /// The figures of the best iterate, and the outcome of the solve so far.
  solve_summary best_;
  solve_outcome last_outcome_ = solve_outcome::iteration_limit;
  std::optional<double> estimate_;
  std::vector<solver_attempt> attempts_;
  /// As in `failed_climb`.
  bool stalled_ = false;
  bool factored_ = false;
};

}  // namespace

solver_report climb(automatic_solver& solver, const krylov_options& options) {
  return climber(solver, options).run();
}

}  // namespace clsolve::detail
