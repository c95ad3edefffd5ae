#include "solver/column_solve.hpp"

#include "blas/reductions.hpp"
#include "core/fail.hpp"
#include "methods/memory.hpp"
#include "operator/matrices.hpp"
#include "runtime/device_faults.hpp"
#include "runtime/programs_ahead.hpp"
#include "solver/explain.hpp"
#include "solver/step_programs.hpp"

namespace clsolve::detail {
namespace {

constexpr extent default_iterations = 10000;
/// An iterate with a larger relative residual may have gone astray, and is no guess for the next
/// step.
constexpr double worst_guess = 0.01;
/// A caller who has solved some systems is expected to bring this many more for each.
constexpr double solves_to_come = 4;

bool is_ok(const solve_summary& s) { return solve_report({s.outcome}).ok(); }

/// A solution is better than one in doubt, and that than any other iterate.
bool is_better(const solve_summary& one, const solve_summary& other) {
  const auto rank = [](const solve_summary& s) {
    return std::tuple(!is_ok(s), !has_solution(s.outcome), s.forward_error.value_or(0),
                      s.relative_residual);
  };
  return rank(one) <= rank(other);
}

class column_solver {
 public:
  column_solver(solver_state& s, const column_job& job) : s_(s), job_(job) {}

  std::optional<solver_report> run() {
    // Only the plain test, or a b of zero, can be passed without a method.
    const bool needs_no_method = b_norm_ == 0 || !job_.goal.judges_error ||
                                 best_.relative_residual * b_norm_ < job_.goal.absolute_tolerance;
    if (b_norm_ == 0 || (is_ok(best_) && needs_no_method)) return report();
    best_.outcome = solve_outcome::stagnation;
    try {
      if (!find_solution()) return std::nullopt;
    } catch (const error& e) {
      // The planner throws this during an ordering.
      if (e.code() != error_code::cancelled) throw;
      if (!has_solution(best_.outcome)) best_.outcome = solve_outcome::cancelled;
    }
    ++s_.solves;
    return report();
  }

 private:
  /// The figures of the guess, or of zero, by the plain test.
  solve_summary judge_start() const {
    const device_matrix& a =
        job_.transposed ? s_.matrix.transpose_on_device() : s_.matrix.on_device();
    const linear_system system{.exec = exec_,
                               .a = a.as_operator(),
                               .m = identity_operator(rows_),
                               .iteration = krylov_settings(),
                               .residuals = a.residuals(),
                               .low_parts = job_.low_parts};
    accuracy_goal plain = job_.goal;
    plain.judges_error = false;
    plain.probes = b_norm_ == 0 && plain.probes;
    std::optional<probe_findings> none;
    return certified_solve(system, job_.b, job_.x,
                           {.goal = plain,
                            .has_guess = options_.use_initial_guess,
                            .max_iterations = 0,
                            .unreachable = job_.unreachable},
                           none)
        .front();
  }

  bool find_solution() {
    if (s_.current && s_.current->step.ordering == ordering::multicolour && !s_.options.ordering &&
        !wants_colours())
      s_.current.reset();
    if (s_.current && s_.current->is_worn_out_by(1 + job_.place.following)) {
      const solver_step full = in_full_precision(s_.current->step);
      s_.current.reset();
      try_step({full, "there have been too many solves for single precision to repay"});
    } else if (s_.current) {
      try_kept_step(*s_.current);
    }
    if (!is_ok(best_) && s_.matrix.finds_null_vectors(s_.options)) return false;
    // With new values, the step that has just failed may work from a new matching.
    if (!is_finished_ && !has_solution(best_.outcome) && s_.matrix.forget_stale_preparations())
      plan_.forget_tried();
    while (!is_finished_) {
      const std::optional<planner::choice> chosen = next_step();
      if (!chosen) break;
      s_.current.reset();
      const programs_ahead ahead(exec_, programs_for(chosen->step, type_));
      try_step(*chosen);
    }
    if (!is_finished_ && !is_conclusive(attempts_.empty() ? best_.outcome : last_outcome_))
      s_.current.reset();
    return true;
  }

  /// Whether the step has done all that it can, so that only a more accurate one is worth trying.
  static bool is_conclusive(solve_outcome outcome) {
    return outcome == solve_outcome::ill_conditioned || outcome == solve_outcome::singular;
  }

  std::optional<planner::choice> next_step() {
    if (!doubted_) return plan_.next();
    if (s_.has_tried_better && is_iterative(doubted_->method)) return std::nullopt;
    return plan_.for_accuracy(*doubted_, static_cast<double>(iterations_));
  }

  void try_kept_step(const active_step& kept) {
    const auto iterations = static_cast<double>(kept.iterations);
    const std::optional<planner::choice> factors =
        s_.has_tried_better ? std::nullopt : plan_.instead_of(kept.step, iterations, kept.stale);
    if (!factors) return try_step({kept.step, "it solved the last system"});
    s_.current.reset();
    try_step(*factors);
    s_.has_tried_better = !is_finished_;
  }

  choice_terms terms_of_choice() {
    const double ratio = best_.relative_residual / std::max(tolerance_, epsilon_of(type_));
    const extent vectors = bytes_for_vectors(type_, rows_, solver_method::direct, options_.restart);
    return {
        .profile = s_.ctx.profile(),
        .type = type_,
        .bytes = std::max<extent>(s_.matrix.memory_limit() - s_.matrix.bytes() - vectors, 0),
        .solves = 1 + std::max(static_cast<double>(job_.place.following),
                               solves_to_come * static_cast<double>(s_.solves - job_.place.number)),
        .digits = ratio > 10 && std::isfinite(ratio) ? std::log10(ratio) : 8,
        .colours_first = wants_colours(),
        .progress = phase_progress(),
        .is_emulated = job_.low_parts != nullptr};
  }

  /// A multicolour order fills a GPU, but takes more iterations. Under a tight limit it could use
  /// up those that the matrix's own order needs, which on a grid grow with the side.
  bool wants_colours() const {
    const auto ample = 900 + 6 * static_cast<extent>(std::sqrt(static_cast<double>(rows_)));
    return !exec_.target(type_).cpu() && limit_ >= std::min(default_iterations, ample);
  }

  /// The time that went on choosing a step counts as part of its set-up.
  void try_step(const planner::choice& chosen) {
    record_ = {.step = chosen.step, .reason = "", .rationale = chosen.rationale};
    was_left_ = false;
    effort_ = {};
    const solve_outcome outcome = last_outcome_ = set_up_and_solve(chosen);
    if (!was_left_) plan_.note_tried(chosen.step);
    if (outcome == solve_outcome::memory_limit)
      plan_.note_out_of_memory(chosen.step, record_.reason);
    // The solve's outcome is that of the last step that ran. It is `memory_limit` only if none did.
    if (!has_solution(best_.outcome) &&
        (outcome != solve_outcome::memory_limit || attempts_.empty()))
      best_.outcome = outcome;
    if (doubted_ && !has_solution(outcome)) s_.has_tried_better = true;
    if (is_conclusive(outcome)) doubted_ = chosen.step;
    is_finished_ = is_finished_ || is_ok(best_) || outcome == solve_outcome::cancelled ||
                   (outcome == solve_outcome::iteration_limit && iterations_ >= limit_);

    if (record_.reason.empty() && !solve_report({outcome}).ok()) record_.reason = describe(outcome);
    record_.seconds = seconds_of_step();
    start_ = exec_.working_seconds();
    if (s_.current) s_.current->iterations = effort_.on_x;
    attempts_.emplace_back(std::move(record_));
  }

  solve_outcome not_run(solve_outcome outcome, std::string reason) {
    record_.reason = std::move(reason);
    s_.current.reset();
    return outcome;
  }

  solve_outcome set_up_and_solve(const planner::choice& chosen) {
    reciprocal_condition_.reset();
    if ((!s_.current || !s_.current->is_up_to_date() || job_.place.number > 0) &&
        !ask(solve_stage::setting_up))
      return solve_outcome::cancelled;
    try {
      active_step& active = set_up(chosen.step);
      record_ = active.record(chosen.rationale);
      if (active.renewal.is_behind()) {
        record_.setup_seconds = seconds_of_step();
        if (const std::optional<solve_outcome> outcome = solve_unrenewed(active)) return *outcome;
      }
      reciprocal_condition_ = active.inverse->of_system()->notes().reciprocal_condition;
      const std::optional<std::string> fault = active.inverse->fault();
      record_.setup_seconds = seconds_of_step();
      if (!fault) return solve_with(active);
      // With partial pivoting, or none to be had, a zero pivot is the matrix's own.
      const bool is_singular =
          reciprocal_condition_ == 0.0 || chosen.step.method == solver_method::triangular;
      return not_run(is_singular ? solve_outcome::singular : solve_outcome::preconditioner_failed,
                     *fault);
    } catch (const error& e) {
      return outcome_of(e);
    } catch (const std::bad_alloc&) {
      return not_run(solve_outcome::memory_limit, "the host ran out of memory");
    }
  }

  /// Throws what is no fault of the step's.
  solve_outcome outcome_of(const error& e) {
    switch (e.code()) {
      // Matching a dense matrix is put off until a step needs it, and finds it structurally
      // singular.
      case error_code::numerical_failure: return not_run(solve_outcome::singular, e.what());
      case error_code::cancelled: return not_run(solve_outcome::cancelled, "");
      case error_code::out_of_memory:
        if (may_be_hang(e) && std::exchange(may_have_hung_, true))
          throw error(error_code::opencl_failure, e.what(), e.opencl_status());
        return not_run(solve_outcome::memory_limit, e.what());
      default:
        if (e.code() != error_code::unsupported || !job_.transposed) throw;
        return not_run(solve_outcome::preconditioner_failed, e.what());
    }
  }

  active_step& set_up(const solver_step& step) {
    if (s_.current) {
      active_step& kept = *s_.current;
      // Only complete factors that are up to date take several columns in a pass, or give x to its
      // last digit.
      const bool needs_exact = job_.place.following > 0 || tolerance_ < 50 * epsilon_of(type_);
      const bool may_lag = is_plain() && (is_iterative(step.method) || !needs_exact);
      if (!kept.is_up_to_date() && !(may_lag && kept.renewal.keeps(kept.stale, limit_)))
        kept.renew();
      kept.stale = false;
      return kept;
    }
    const extent bytes =
        spend(s_.matrix.memory_limit() - s_.matrix.bytes(),
              bytes_for_vectors(type_, rows_, step.method, options_.restart), "the vectors");
    active_step& made = s_.current.emplace(
        active_step{.step = step,
                    .inverse = std::make_unique<step_inverse>(exec_, s_.matrix, step, s_.options,
                                                              bytes, phase_progress()),
                    .allowance = is_on_trial(step, s_.options) ? plan_.allowance_of(step)
                                                               : single_allowance()});
    const operator_ref& m = made.inverse->of_system();
    // GMRES's basis, and the earlier solutions with their products.
    const extent vectors = options_.restart + 2 * earlier_solutions::most + 4;
    if (bytes - m->bytes() >= vectors * rows_ * size_of(type_)) {
      const planner::reuse_terms reuse = plan_.reuse_of(step, m->work());
      made.renewal = renewal_policy(reuse.set_up);
      made.guessing = guess_policy(reuse.guesses);
    }
    return made;
  }

  /// Whether this solve can draw on earlier ones.
  bool is_plain() const { return !job_.transposed && !s_.matrix.is_singular(); }

  /// Tries factors of earlier values. If they do not solve the system, it renews them and gives
  /// nothing.
  std::optional<solve_outcome> solve_unrenewed(active_step& active) {
    const scratch trial(exec_, type_, rows_);
    const solve_summary end = certify(active, {trial.ref()});
    if (is_ok(end) || (end.outcome == solve_outcome::cancelled && !was_left_)) {
      record_.rationale += ", and its set-up for earlier values still repays";
      if (is_ok(end)) note_solved(active, trial.ref());
      keep_if_better(end, {trial.ref()});
      return end.outcome;
    }
    was_left_ = false;
    active.renewal.note_failed();
    active.renew();
    record_ = active.record(std::move(record_.rationale));
    record_.iterations = effort_.on_x;
    record_.checking_iterations = effort_.on_probe;
    return std::nullopt;
  }

  void note_solved(active_step& active, const matrix_ref& x) {
    active.renewal.note_solved(effort_);
    active.guessing.note_solved(effort_.on_x, !active.renewal.is_behind());
    if (active.guessing.guesses() && is_plain()) s_.earlier.add(exec_, x);
  }

  solve_summary certify(active_step& active, const paired_columns& trial) {
    linear_system system = s_.system_for(active, job_.transposed, options_.restart);
    system.low_parts = job_.low_parts;
    // The proof would be of the rounded matrix.
    if (job_.low_parts) system.m_matrix_sign = 0;
    certify_terms terms{
        .goal = job_.goal,
        .has_guess = system.iteration &&
                     (options_.use_initial_guess || best_.relative_residual < worst_guess),
        .keep_going = [&](const solve_news& now) { return keep_going(active, now); },
        .unreachable = job_.unreachable};
    terms.max_iterations =
        std::min(limit_ - iterations_, system.iteration ? limit_ : terms.max_iterations);
    if (terms.has_guess) copy(job_.x, trial);
    const bool is_from_earlier = !terms.has_guess && system.iteration &&
                                 active.guessing.guesses() && is_plain() &&
                                 s_.earlier.make_guess(exec_, *system.a, job_.b.high, trial.high);
    active.guessing.note_start(is_from_earlier);
    terms.has_guess = terms.has_guess || is_from_earlier;
    effort_ = {};
    return certified_solve(system, job_.b, trial, terms, active.findings(job_.transposed)).front();
  }

  solve_outcome solve_with(active_step& active) {
    const scratch high(exec_, type_, rows_);
    const scratch low(exec_, type_, job_.x.low.rows);
    const paired_columns trial{high.ref(), low.ref()};
    solve_summary end = certify(active, trial);
    ++active.solves;
    if (!is_ok(end) && end.outcome != solve_outcome::cancelled &&
        active.inverse->find_other_pivots(phase_progress())) {
      active.probed = {};
      if (const std::optional<std::string> fault = active.inverse->fault())
        return not_run(solve_outcome::preconditioner_failed, *fault);
      return solve_with(active);
    }
    if (was_left_) {
      end.outcome = solve_outcome::stagnation;
      record_.reason =
          fmt::format("too slow: the relative residual was {:.1e}", end.relative_residual);
    } else if (!is_ok(end)) {
      diagnose(active, end);
    } else {
      note_solved(active, trial.high);
    }
    keep_if_better(end, trial);
    return end.outcome;
  }

  void keep_if_better(const solve_summary& end, const paired_columns& trial) {
    // A step that got no further still knows best why the guess is not enough.
    if (best_.explanation.empty()) best_.explanation = end.explanation;
    if (is_better(end, best_)) {
      copy(trial, job_.x);
      best_ = end;
    }
    if (end.inconsistency) best_.inconsistency = end.inconsistency;
  }

  void copy(const paired_columns& from, const paired_columns& to) const {
    assign(exec_, from.high, to.high);
    if (to.low.memory != nullptr) assign(exec_, from.low, to.low);
  }

  /// Says more of a step that has not solved the system, and finds if no other could.
  void diagnose(const active_step& failed, solve_summary& end) {
    if (end.outcome == solve_outcome::cancelled) return;
    if (end.outcome == solve_outcome::iteration_limit && has_stalled_)
      record_.reason =
          fmt::format("it had stalled: the relative residual was {:.1e}", end.relative_residual);
    if (!has_solution(end.outcome) && reciprocal_condition_ > std::sqrt(epsilon_of(type_))) {
      record_.reason = "rounding errors grew in the factors";
      end.explanation.clear();
      return;
    }
    has_factored_ = has_factored_ || (!is_iterative(failed.step.method) && !failed.step.in_single);
    if (end.outcome == solve_outcome::singular && job_.unreachable.in_worst_part > 0)
      is_finished_ = true;
    if (!is_sparse_direct(failed.step.method) || failed.step.in_single ||
        end.relative_residual <= tolerance_ || is_finished_)
      return;
    const double part =
        unreachable_part(exec_, failed.inverse->fronts(), job_.b.high, job_.transposed);
    if (part <= std::max(tolerance_, std::sqrt(epsilon_of(type_)))) return;
    end = {solve_outcome::singular, end.iterations, end.relative_residual, end.backward_error};
    end.inconsistency = part;
  }

  solver_report report() {
    const null_space* null = s_.matrix.null_vectors();
    best_.iterations = iterations_;
    if (null != nullptr && null->is_two_sided()) best_.inconsistency = job_.unreachable.overall;
    if (!has_solution(best_.outcome)) {
      const bool is_singular = best_.outcome == solve_outcome::singular;
      best_.explanation =
          explain({best_.outcome, attempts_, plan_.skipped(), s_.options, has_stalled_,
                   has_factored_, is_singular ? "" : best_.explanation,
                   is_singular && best_.inconsistency
                       ? out_of_reach{*best_.inconsistency, job_.unreachable.in_worst_part}
                       : out_of_reach{},
                   tolerance_});
    }
    return s_.report_of(best_, std::move(attempts_), reciprocal_condition_, options_);
  }

  double seconds_of_step() const { return exec_.working_seconds() - start_; }

  bool ask(solve_stage stage, std::optional<double> fraction = std::nullopt,
           std::optional<double> residual = std::nullopt) const {
    return !options_.progress ||
           options_.progress({iterations_,
                              residual.value_or(best_.relative_residual),
                              {std::ssize(attempts_), job_.place.number, stage, fraction}});
  }

  phase_callback phase_progress() const {
    if (!options_.progress) return nullptr;
    return [this](direct_phase phase, double fraction) {
      return ask(phase == direct_phase::analysis ? solve_stage::ordering : solve_stage::factoring,
                 fraction);
    };
  }

  /// Counts an iteration, and asks the caller and the planner.
  bool keep_going(const active_step& active, const solve_news& now) {
    ++(now.is_probe ? record_.checking_iterations : record_.iterations);
    ++(now.is_probe ? effort_.on_probe : effort_.on_x);
    iterations_ += now.is_probe ? 0 : 1;
    const double goal = std::clamp(tolerance_, epsilon_of(type_), 0.5);
    const double gained = std::clamp(std::log(now.relative_residual) / std::log(goal), 0.0, 1.0);
    if (!(now.is_probe ? ask(solve_stage::checking, std::nullopt, now.relative_residual)
                       : ask(solve_stage::iterating, gained, now.relative_residual)))
      return false;
    was_left_ = active.renewal.is_overdue(effort_);
    if (!is_iterative(active.step.method) || active.renewal.is_behind()) return !was_left_;
    const extent allowed = now.is_probe ? default_iterations : limit_ - iterations_;
    has_stalled_ = now.rate.iterations() >= 50 && now.rate.remaining() > default_iterations;
    was_left_ =
        allowed > 0 && !plan_.is_worth_finishing(active.step, active.inverse->of_system()->work(),
                                                 now.rate, allowed);
    return !was_left_;
  }

  solver_state& s_;
  const column_job& job_;
  const krylov_options& options_ = job_.options;
  executor& exec_ = s_.ctx.executor();
  element_type type_ = job_.b.high.type;
  extent rows_ = job_.b.high.rows;
  extent limit_ = options_.max_iterations.value_or(default_iterations);
  double b_norm_ = nrm2(exec_, job_.b.high);
  double tolerance_ = job_.goal.overall(b_norm_);
  /// The figures of the best iterate, and the outcome of the solve so far.
  solve_summary best_ = judge_start();
  double start_ = exec_.working_seconds();
  planner plan_{s_.matrix, s_.options, terms_of_choice()};

  extent iterations_ = 0;
  bool is_finished_ = false;
  bool may_have_hung_ = false;
  /// The last step that found the system ill-conditioned or singular.
  std::optional<solver_step> doubted_;
  std::vector<solver_attempt> attempts_;
  /// Of the step that is running, or that ran last.
  attempt_summary record_;
  solve_outcome last_outcome_ = solve_outcome::stagnation;
  bool was_left_ = false;
  /// Of its last try. The record also counts any before its factors were renewed.
  solve_effort effort_;
  std::optional<double> reciprocal_condition_;
  /// As in `failed_solve`.
  bool has_stalled_ = false;
  bool has_factored_ = false;
};

}  // namespace

std::optional<solver_report> solve_column(solver_state& state, const column_job& job) {
  try {
    return column_solver(state, job).run();
  } catch (...) {
    state.current.reset();
    throw;
  }
}

}  // namespace clsolve::detail
