#include "blas/reductions.hpp"
#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "runtime/device_faults.hpp"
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
/// The error that a free choice aims below, in tolerances.
constexpr double error_per_tolerance = 1000;
/// A caller who has solved some systems is expected to bring this many more for each.
constexpr double solves_to_come = 4;

bool is_ok(solve_outcome outcome) { return solve_report({outcome}).ok(); }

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
  climber(solver_state& s, const krylov_options& options, const column_place& place)
      : s_(s), options_(options), place_(place) {}

  solver_report run() {
    if (best_.outcome == solve_outcome::converged) return {best_, {}, std::nullopt};
    try {
      find_solution();
      if (is_ok(best_.outcome)) factor_if_inaccurate();
    } catch (const error& e) {
      // The chooser throws this during an ordering.
      if (e.code() != error_code::cancelled) throw;
      if (!is_ok(best_.outcome)) best_.outcome = solve_outcome::cancelled;
    }
    ++s_.solves;
    if (best_.outcome == solve_outcome::singular && !unreachable_) s_.current.reset();
    best_.iterations = iterations_;
    best_.inconsistency = unreachable_;
    if (!is_ok(best_.outcome))
      best_.explanation = explain({best_.outcome, attempts_, steps_.skipped(), s_.options, stalled_,
                                   factored_, unreachable_});
    return {best_, std::move(attempts_), estimate_};
  }

 private:
  void find_solution() {
    if (s_.current && is_colour_trial(s_.current->step) && !wants_colours()) s_.current.reset();
    if (s_.current) try_kept_step(*s_.current);
    // With new values, the step that has just failed may work from a new matching.
    const bool was_singular = s_.matrix.is_singular();
    if (!finished_ && s_.matrix.forget_stale_preparations(s_.options)) steps_.forget_tried();
    if (s_.matrix.is_singular() != was_singular) return;
    while (!finished_) {
      const std::optional<step_chooser::choice> chosen = steps_.next();
      if (!chosen) break;
      try_step(*chosen);
    }
  }

  void try_kept_step(const active_step& kept) {
    const auto iterations = static_cast<double>(kept.iterations);
    const std::optional<step_chooser::choice> factors =
        s_.has_tried_better ? std::nullopt : steps_.instead_of(kept.step, iterations, kept.stale);
    if (!factors) return try_step({kept.step, kept.patient, "it solved the last system"});
    s_.current.reset();
    try_step(*factors);
    s_.has_tried_better = !finished_;
  }

  /// For a solution that met the tolerance, but whose error another factorization might bring down.
  void factor_if_inaccurate() {
    const attempt_summary solved = attempts_.back().summary();
    const double error = best_.forward_error.value_or(0);
    const bool is_above_rounding =
        is_iterative(solved.step.method)
            ? std::isinf(error) || best_.backward_error > 16 * epsilon_of(type_)
            : is_rough_;
    // An error in the small unknowns does not show in the estimate.
    const bool is_doubtful = error > error_goal() || (is_rough_ && s_.matrix.facts().badly_scaled);
    if (s_.has_tried_better || !is_above_rounding || !is_doubtful) return;
    const auto place = std::ssize(attempts_) - 1;
    const solve_summary met = best_;
    finished_ = false;
    while (!finished_) {
      const auto chosen = steps_.for_accuracy(solved.step, static_cast<double>(iterations_));
      if (!chosen) break;
      s_.current.reset();
      try_step(*chosen);
    }
    if (std::ssize(attempts_) > place + 1 && attempts_.back().reason().empty()) {
      attempt_summary left = solved;
      left.reason = fmt::format("it met the tolerance, but its error may have been {:.1e}",
                                met.forward_error.value_or(0));
      attempts_[to_size(place)] = solver_attempt(std::move(left));
      return;
    }
    s_.has_tried_better = true;
    best_ = met;
    unreachable_.reset();
    std::rotate(attempts_.begin() + place, attempts_.begin() + place + 1, attempts_.end());
  }

  /// A caller who names an iteration or a dense method, or who asks for less than the usual tests,
  /// gets just the tolerance.
  double error_goal() const {
    const bool usual =
        (leaves_all_choices(s_.options) || s_.options.method == solver_method::direct) &&
        options_.componentwise.value_or(true) && options_.absolute_tolerance == 0;
    return usual ? error_per_tolerance * tolerance_ : HUGE_VAL;
  }

  choice_terms terms_of_choice() {
    const double ratio = best_.relative_residual / std::max(tolerance_, epsilon_of(type_));
    return {
        .profile = s_.ctx.profile(),
        .type = type_,
        .bytes = std::max<extent>(
            s_.matrix.memory_limit() - s_.matrix.bytes() -
                bytes_for_vectors(type_, s_.b.ref().rows, solver_method::direct, options_.restart),
            0),
        .solves = 1 + std::max(static_cast<double>(place_.following),
                               solves_to_come * static_cast<double>(s_.solves - place_.number)),
        .digits = ratio > 10 && std::isfinite(ratio) ? std::log10(ratio) : 8,
        .colours_first = wants_colours(),
        .progress = phase_progress()};
  }

  /// A multicolour order fills a GPU, but takes more iterations. Under a tight limit it could use
  /// up those that the matrix's own order needs.
  bool wants_colours() const {
    return !exec_.target(type_).cpu() &&
           limit_ >= std::min(default_iterations, 3 * patience_for(s_.b.ref().rows));
  }

  bool is_colour_trial(const solver_step& step) const {
    return step.ordering == ordering::multicolour && !s_.options.ordering;
  }

  /// The time that went on choosing a step counts as part of its set-up.
  void try_step(const step_chooser::choice& chosen) {
    const extent before = iterations_;
    attempt_summary record{.step = chosen.step, .reason = "", .rationale = chosen.rationale};
    attempt_end end = set_up_and_solve(record, chosen.patient);
    if (end.is_rough && is_ok(best_.outcome) && is_ok(end.summary.outcome))
      end = not_run(solve_outcome::stagnation, "it was no more accurate");
    const solve_outcome outcome = end.summary.outcome;
    const bool exhausted = iterations_ >= limit_ && outcome == solve_outcome::iteration_limit;
    finished_ = is_ok(outcome) || outcome == solve_outcome::cancelled ||
                outcome == solve_outcome::singular || exhausted;
    // The matrix's own order starts afresh, since from another iterate its pace would seem slower.
    keep_findings(end, finished_ || chosen.patient || !is_colour_trial(chosen.step));
    tell_chooser(chosen.step, end);

    record.reason = end.reason.empty() && !is_ok(outcome) ? describe(outcome) : end.reason;
    record.iterations = iterations_ - before;
    record.seconds = seconds_of_step();
    start_ = clock::now();
    if (s_.current) s_.current->iterations = record.iterations;
    attempts_.emplace_back(std::move(record));
    if (!finished_) s_.current.reset();
  }

  void keep_findings(const attempt_end& end, bool offers_iterate) {
    const solve_outcome outcome = end.summary.outcome;
    // A failure never displaces a solution.
    if (!is_ok(outcome) && is_ok(best_.outcome)) return;
    if (is_ok(outcome) || (offers_iterate && is_better(end.summary, best_))) {
      assign(exec_, s_.x.ref(), s_.best.ref());
      best_ = end.summary;
    }
    // The solve's outcome is that of the last step that ran. It is `memory_limit` only if none did.
    if (outcome != solve_outcome::memory_limit || attempts_.empty()) last_outcome_ = outcome;
    best_.outcome = last_outcome_;
    stalled_ = end.stalled;
    is_rough_ = end.is_rough;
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
    estimate_.reset();
    if ((!s_.current || s_.current->stale || place_.number > 0) && !ask(solve_stage::setting_up))
      return not_run(solve_outcome::cancelled);
    try {
      active_step& active = set_up(record.step, patient);
      const operator_notes notes = active.inverse->of_system()->notes();
      estimate_ = notes.reciprocal_condition;
      record.step.ordering = notes.ordering.value_or(record.step.ordering);
      if (is_iterative(record.step.method)) record.shift = notes.shift;
      record.hierarchy = notes.hierarchy;
      const std::optional<std::string> fault = active.inverse->fault();
      record.setup_seconds = seconds_of_step();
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
      if (may_be_hang(e) && std::exchange(may_have_hung_, true))
        throw error(error_code::opencl_failure, e.what(), e.opencl_status());
      return not_run(solve_outcome::memory_limit, e.what());
    } catch (const std::bad_alloc&) {
      return not_run(solve_outcome::memory_limit, "the host ran out of memory");
    }
  }

  active_step& set_up(const solver_step& step, bool patient) {
    if (s_.current) {
      if (s_.current->stale) s_.current->inverse->refresh();
      s_.current->stale = false;
      return *s_.current;
    }
    const extent bytes = spend(
        s_.matrix.memory_limit() - s_.matrix.bytes(),
        bytes_for_vectors(type_, s_.b.ref().rows, step.method, options_.restart), "the vectors");
    return s_.current.emplace(active_step{
        step,
        std::make_unique<step_inverse>(exec_, s_.matrix, step, s_.options, bytes, phase_progress()),
        patient});
  }

  attempt_end solve_with(active_step& active) {
    const bool is_presolved = place_.is_presolved && attempts_.empty();
    const bool guessed = options_.use_initial_guess || best_.relative_residual < worst_guess;
    if (guessed && !is_presolved) assign(exec_, s_.best.ref(), s_.x.ref());
    return attempt_solve(
        s_, active,
        {options_, limit_ - iterations_, iterations_, guessed, is_presolved, sensitivity_,
         error_goal(), std::bind_front(&climber::keep_going, this),
         std::bind_front(&step_chooser::is_worth_finishing, &steps_, active.step)});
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
    if (outcome != solve_outcome::iteration_limit)
      unreachable_ =
          unreachable_part(exec_, s_.matrix, failed.step, *failed.inverse, s_.b.ref(), tolerance_);
    if (!unreachable_ && !shows_singular(exec_, s_.matrix.facts(), failed.step, *failed.inverse))
      return;
    if (end.reason.empty()) end.reason = describe(outcome);
    outcome = solve_outcome::singular;
  }

  double seconds_of_step() const {
    return std::chrono::duration<double>(clock::now() - start_).count();
  }

  bool ask(solve_stage stage, std::optional<double> fraction = std::nullopt,
           std::optional<double> residual = std::nullopt) const {
    return !options_.progress ||
           options_.progress({iterations_,
                              residual.value_or(best_.relative_residual),
                              {std::ssize(attempts_), place_.number, stage, fraction}});
  }

  phase_callback phase_progress() const {
    if (!options_.progress) return nullptr;
    return [this](direct_phase phase, double fraction) {
      return ask(phase == direct_phase::analysis ? solve_stage::ordering : solve_stage::factoring,
                 fraction);
    };
  }

  /// Counts an iteration if there is a new residual, and asks the caller.
  bool keep_going(std::optional<double> residual) {
    if (!residual) return ask(solve_stage::checking);
    ++iterations_;
    const double goal = std::clamp(tolerance_, epsilon_of(type_), 0.5);
    const double gained = *residual < 1 ? std::log(*residual) / std::log(goal) : 0;
    return ask(solve_stage::iterating, std::min(gained, 1.0), residual);
  }

  using clock = std::chrono::steady_clock;

  solver_state& s_;
  const krylov_options& options_;
  column_place place_;
  executor& exec_ = s_.ctx.executor();
  element_type type_ = s_.b.ref().type;
  extent limit_ = options_.max_iterations.value_or(default_iterations);
  double tolerance_ = overall_tolerance(
      options_, type_, options_.absolute_tolerance > 0 ? nrm2(exec_, s_.b.ref()) : 0);
  /// The figures of the best iterate, and the outcome of the solve so far.
  solve_summary best_ = judge_start(s_, options_);
  clock::time_point start_ = clock::now();
  step_chooser steps_{s_.matrix, s_.options, terms_of_choice()};

  extent iterations_ = 0;
  bool finished_ = false;
  bool may_have_hung_ = false;
  double sensitivity_ = 0;
  bool is_rough_ = false;
  solve_outcome last_outcome_ = solve_outcome::iteration_limit;
  std::optional<double> estimate_;
  std::vector<solver_attempt> attempts_;
  /// As in `failed_climb`.
  bool stalled_ = false;
  bool factored_ = false;
  std::optional<double> unreachable_;
};

}  // namespace

solver_report climb(solver_state& state, const krylov_options& options, const column_place& place) {
  return climber(state, options, place).run();
}

}  // namespace clsolve::detail
