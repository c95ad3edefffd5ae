#include "accuracy/certify.hpp"

namespace clsolve::detail {
namespace {

double share_of(double part, double whole) { return part == 0 ? 0 : part / whole; }

/// What is known of one column's error.
struct column_error {
  /// These two are before the gain: overall, and the greater of that and the loaded rows' figure.
  std::optional<double> overall;
  double required = 0;
  /// The terms of a row whose b is zero may all be noise round an exact zero, which never settles.
  /// So their figure is only pursued, for as long as it halves.
  double unloaded = HUGE_VAL;
  bool pursues_unloaded = true;
  /// For complete factors: the last correction's size, and whether no other is needed.
  double last = 1;
  bool is_settled = false;
  /// Whether the rounding of the data decides x.
  bool is_arbitrary = false;
};

paired_columns columns_in(const paired_columns& all, extent first, extent count) {
  return {col_range(all.high, first, count), all.low};
}

/// Refines one block of columns until the goal is met or cannot be.
class certifier {
 public:
  certifier(const linear_system& system, const paired_columns& b, const certify_terms& terms,
            std::optional<probe_findings>& probed)
      : system_(system), b_(b.high), terms_(terms), probed_(probed), x_(system, b) {}

  std::vector<solve_summary> solve(const paired_columns& x) {
    if (terms_.has_guess) take_guess(x);
    if (system_.iteration &&
        system_.ranks().any(system_.m->first_fault().fault != pivot_fault::none)) {
      stopped_ = solve_outcome::preconditioner_failed;
    } else {
      loop_.run([this] { return system_.iteration ? list<demand>{of_iteration()} : of_factors(); });
    }
    // Factors in lower precision cannot solve a system that is so sensitive.
    if (!system_.iteration && !system_.rounds_on_trial) doubt_sensitive_columns();
    std::vector<solve_summary> all = summaries();
    x_.copy_to(x);
    if (!stragglers_.empty()) solve_stragglers(x.high, all);
    return all;
  }

 private:
  /// They start again as a narrower block, which costs less than refining all the columns.
  void solve_stragglers(const matrix_ref& x, std::vector<solve_summary>& all) const {
    executor& exec = system_.exec;
    const extent count = stragglers_.count();
    const scratch own_b(exec, x.type, x.rows, count);
    const scratch own_x(exec, x.type, x.rows, count);
    for (extent k = 0; k < count; ++k)
      assign(exec, col_range(b_, stragglers_[k], 1), col_range(own_b.ref(), k, 1));
    const list<solve_summary> found =
        certifier(system_, {own_b.ref()}, terms_, probed_).solve({own_x.ref()});
    for (extent k = 0; k < count; ++k) {
      assign(exec, col_range(own_x.ref(), k, 1), col_range(x, stragglers_[k], 1));
      all[to_size(stragglers_[k])] = found[k];
    }
  }

  /// Corrections would spend long on a guess whose rounding alone is larger than b. Beside null
  /// vectors, any guess that is worse than zero would leave its rounding along them.
  void take_guess(const paired_columns& x) {
    x_.set_to(x);
    const iterate_figures& f = x_.figures();
    const double share = system_.onto_complement ? 1 : x_.epsilon();
    if (x_.columns() == 1 && (f.b == 0 || (std::isfinite(f.residual) && share * f.residual > f.b)))
      x_.set_to_zero();
  }

  /// Refinement can find the exact solution of a matrix that is singular but for the rounding of
  /// its entries. As in LAPACK's gesvxx, that x is not trusted. The probe's solve shows where to
  /// look.
  void doubt_sensitive_columns() {
    constexpr double suspect = 1e-4;
    constexpr double most_change = 0.25;
    const auto is_suspect = [&](double error) { return !(error <= suspect); };
    if (!probed_ || x_.is_zero() || std::ranges::none_of(probed_->errors_of_a_solve, is_suspect))
      return;
    const list<double> changes = x_.sensitivities();
    for (extent j = 0; j < x_.columns(); ++j) errors_[j].is_arbitrary = changes[j] > most_change;
  }

  double tolerance_of(extent j) const { return goal_.overall(x_.figures(j).b); }
  double error_tolerance(extent j) const {
    return std::max({goal_.error_tolerance, tolerance_of(j), x_.epsilon()});
  }
  bool judges_error(extent j) const {
    const iterate_figures& f = x_.figures(j);
    return goal_.judges_error && f.b > 0 &&
           (goal_.absolute_tolerance == 0 || f.residual > goal_.absolute_tolerance);
  }
  double gain_of(extent j) const {
    if (errors_[j].is_arbitrary) return HUGE_VAL;
    if (probed_) return probed_->gains[j / b_.cols];
    return loop_.gain() > 0 ? loop_.gain() : 1;
  }

  /// Returns false if the probe could not finish.
  bool probe_once() {
    if (probed_ || !goal_.probes) return true;
    refinement_limits limits{
        std::max(terms_.max_iterations, system_.iteration ? default_iteration_limit : 100)};
    // The probe has a third of the digits to gain that x has.
    if (system_.rounds_on_trial)
      limits = {*system_.rounds_on_trial / 3, *system_.rounds_on_trial / 3};
    if (terms_.keep_going)
      limits.keep_going = [this](const iteration_news& now) {
        const iterate_figures& f = x_.figures();
        return terms_.keep_going({loop_.iterations(), share_of(f.residual, f.b), true, now.rate});
      };
    auto result = probe(system_, b_, limits, loop_.iterations());
    if (auto* found = std::get_if<probe_findings>(&result)) probed_ = std::move(*found);
    if (!probed_) stopped_ = std::get<solve_outcome>(result);
    if (probed_ && system_.rounds_on_trial && std::isinf(probed_->gains[0])) {
      probed_.reset();
      stopped_ = solve_outcome::stagnation;
    }
    return probed_.has_value();
  }

  /// Measures M r for the columns that are not settled. `slack` is what the errors may be, in
  /// tolerances. The parts are looked for only if the rows alone fall short.
  void estimate_errors(double slack) {
    const double gain = system_.iteration ? gain_of(0) : 1;
    list<correction_figures> found = x_.measure_correction(rows_, gain);
    const auto allowed = [&](extent j) { return slack * error_tolerance(j) / gain_of(j); };
    const auto only_rows_fail = [&](extent j) {
      return found[j].overall <= allowed(j) &&
             std::max(found[j].in_loaded_rows, found[j].in_unloaded_rows) > allowed(j);
    };
    if (rows_ == row_scale::own &&
        std::ranges::any_of(counting_up(found.count()), only_rows_fail) &&
        system_.residuals->parts(system_.exec) != nullptr)
      found = x_.measure_correction(rows_ = goal_.rows, gain);
    for (extent j = 0; j < found.count(); ++j) {
      column_error& e = errors_[j];
      if (e.is_settled) continue;
      e.overall = found[j].overall;
      e.required = std::max(found[j].overall, found[j].in_loaded_rows);
      if (e.required > allowed(j)) continue;
      e.pursues_unloaded = e.pursues_unloaded && found[j].in_unloaded_rows < e.unloaded / 2;
      e.unloaded = found[j].in_unloaded_rows;
    }
  }

  double size_of_error(extent j) const {
    const column_error& e = errors_[j];
    return std::max(e.required, e.pursues_unloaded && std::isfinite(e.unloaded) ? e.unloaded : 0);
  }

  /// It is 1 or more once the residual meets the aim, or is nearly all the rounding of x.
  double reduction_of_residual() const {
    const iterate_figures& f = x_.figures();
    // What is out of reach is at right angles to any other residual, so the two add as squares.
    const double off = terms_.unreachable.overall * f.b;
    double target = std::max(goal_.aim * f.b, goal_.absolute_tolerance);
    if (off < target) target *= std::sqrt(1 - (off / target) * (off / target));
    const double rounding = x_.epsilon() * f.terms;
    const bool is_stuck =
        loop_.stopped() == solve_outcome::stagnation || loop_.stopped() == solve_outcome::breakdown;
    const bool is_at_rounding = f.residual <= within_rounding * rounding;
    if (f.residual <= target || (is_at_rounding && (is_stuck || 8 * f.correctable <= f.residual)) ||
        (loop_.stopped() && f.residual <= tolerance_of(0) * f.b))
      return 1;
    const double wanted =
        std::max({target - rounding, target / 2, std::min(rounding, f.residual) / 16});
    return f.correctable > wanted ? wanted / f.correctable : 0.5;
  }

  demand of_iteration() {
    errors_[0].overall.reset();
    if (!std::isfinite(x_.figures().residual) || x_.figures().b == 0 ||
        loop_.stopped() == solve_outcome::cancelled)
      return {};
    if (const double reduction = reduction_of_residual(); reduction < 1) return {reduction};
    if ((!judges_error(0) && (!goal_.probes || x_.is_zero())) || !probe_once()) return {};
    estimate_errors(error_per_tolerance);
    if (!judges_error(0)) return {};
    // The most that can be had of a singular system is a small backward error.
    const double shortfall =
        std::isinf(gain_of(0))
            ? x_.backward_errors()[0] / std::max(tolerance_of(0), within_rounding * x_.epsilon())
            : (gain_of(0) * size_of_error(0) + x_.epsilon()) /
                  (error_per_tolerance * error_tolerance(0));
    return {shortfall > 1 ? std::max(1 / (3 * shortfall), x_.epsilon()) : 1};
  }

  /// Where the backward error is rounding, the error is about what the probe's own solve left. If
  /// that is far within the tolerance, it spares a solve. That says nothing of a small wanted part.
  bool settles_unseen(extent j) {
    if (system_.wanted) return false;
    const iterate_figures& f = x_.figures(j);
    const double error = probed_ ? 10 * probed_->errors_of_a_solve[j / b_.cols] : 0;
    const bool settles = f.b == 0
                             ? f.x.norm == 0
                             : f.row_error <= within_rounding * x_.epsilon() &&
                                   (tolerance_of(j) == 0 || f.residual <= tolerance_of(j) * f.b) &&
                                   gain_of(j) * error + x_.epsilon() <= error_tolerance(j) / 100;
    if (settles) errors_[j] = {.overall = error, .required = error, .is_settled = true};
    return settles;
  }

  /// Corrections by complete factors are cheap, so they go on until x is right to its last digit.
  list<demand> of_factors() {
    const index_list all = counting_up(static_cast<std::int32_t>(x_.columns()));
    auto demands = list<demand>::filled(x_.columns());
    const auto has_b = [&](extent j) { return x_.figures(j).b != 0; };
    if (x_.is_zero())
      return std::ranges::any_of(all, has_b) ? list<demand>::filled(x_.columns(), {0}) : demands;
    if (!probe_once()) return demands;
    index_list open;
    std::ranges::copy_if(all, std::back_inserter(open), [&](extent j) {
      return !errors_[j].is_settled && (errors_[j].overall || !settles_unseen(j));
    });
    if (loop_.corrections() == 0 && b_.count == 1 && 4 * std::ssize(open) <= x_.columns())
      stragglers_.swap(open);
    if (open.empty()) return demands;
    estimate_errors(1);
    const bool any_singular =
        std::ranges::any_of(open, [&](extent j) { return std::isinf(gain_of(j)); });
    const list<double> backward =
        any_singular ? x_.backward_errors() : list<double>::filled(x_.columns());
    for (const extent j : open) demands[j] = of_column(j, backward[j]);
    return demands;
  }

  demand of_column(extent j, double backward_error) {
    column_error& e = errors_[j];
    const double size = size_of_error(j);
    const double rate = size / e.last;
    // Further corrections would only carry x along the null vectors.
    e.is_settled = std::isinf(gain_of(j)) && backward_error <= error_per_tolerance * x_.epsilon();
    if (e.is_settled) return {};
    const bool is_enough = gain_of(j) * size <= error_tolerance(j);
    e.last = size;
    const iterate_figures& f = x_.figures(j);
    const double left = system_.rounds_on_trial ? std::min(size, f.row_error / 4) : size;
    e.is_settled = is_enough && left * std::min(rate, 1.0) <= x_.epsilon();
    if (size == 0) e.is_settled = true;
    // The last correction is made too, and the estimate from before it stands.
    if (e.is_settled) return {size > 0 ? 0.0 : 1.0, 0, true};
    // The unloaded rows are first heeded when the others have passed, and get one more try then.
    return {0, size > e.required ? e.required * 2 : size, is_enough};
  }

  evidence evidence_of(extent j, double row_backward_error) const {
    const iterate_figures& f = x_.figures(j);
    const out_of_reach& off = terms_.unreachable;
    evidence e{
        .epsilon = x_.epsilon(),
        .tolerance = tolerance_of(j),
        .relative_residual = std::hypot(
            share_of(f.residual, f.b) * std::sqrt(1 - std::min(off.overall * off.overall, 1.0)),
            off.overall),
        .backward_error = share_of(f.residual, f.terms),
        .row_backward_error = row_backward_error,
        .stopped = stopped_ ? stopped_ : loop_.stopped()};
    const double rounding = x_.epsilon() * std::max(within_rounding, share_of(f.terms, f.b));
    const bool by_parts = goal_.judges_error && goal_.absolute_tolerance == 0;
    e.is_b_out_of_reach =
        std::max(off.overall, by_parts ? off.in_worst_part : 0) > std::max(e.tolerance, rounding);
    if (judges_error(j)) e.error_limit = error_per_tolerance * error_tolerance(j);
    if (errors_[j].overall) e.error = with_gain(j, errors_[j].required);
    return e;
  }

  double with_gain(extent j, double size) const {
    const double error = gain_of(j) * size + x_.epsilon();
    return std::isnan(error) ? HUGE_VAL : error;
  }

  std::vector<solve_summary> summaries() {
    // Rows of the second kind matter only to a column that is in doubt.
    const bool wants_rows = system_.iteration
                                ? !solve_report({verdict(evidence_of(0, HUGE_VAL))}).ok()
                                : stragglers_.empty();
    const list<double> of_rows = wants_rows ? x_.backward_errors() : list<double>();
    const list<double> bounds =
        probed_ && probed_->proof ? error_bounds(x_, *probed_->proof) : list<double>();
    std::vector<solve_summary> all;
    for (extent j = 0; j < x_.columns(); ++j) {
      const evidence e = evidence_of(j, wants_rows ? of_rows[j] : x_.figures(j).row_error);
      solve_summary& s = all.emplace_back(solve_summary{verdict(e), loop_.iterations(),
                                                        e.relative_residual, e.backward_error,
                                                        e.row_backward_error, loop_.corrections()});
      if (x_.figures(j).b == 0 && goal_.probes && solve_report(s).ok()) s.forward_error = 0;
      if (!solve_report(s).ok() && e.error_limit) s.explanation = doubt_about(j, e, s.outcome);
      if (!has_solution(s.outcome) || !errors_[j].overall || !goal_.probes || s.forward_error)
        continue;
      if (!bounds.empty() && !errors_[j].is_arbitrary) s.error_bound = bounds[j];
      s.forward_error =
          std::min(with_gain(j, errors_[j].overall.value_or(0)), s.error_bound.value_or(HUGE_VAL));
    }
    return all;
  }

  /// Otherwise a failure with a tiny residual would be a riddle.
  std::string doubt_about(extent j, const evidence& e, solve_outcome outcome) const {
    if (outcome == solve_outcome::singular || outcome == solve_outcome::cancelled) return {};
    if (!e.error)
      return e.relative_residual <= e.tolerance ? "The error of x could not be estimated" : "";
    if (*e.error <= e.error_limit) return {};
    const char* which = with_gain(j, errors_[j].overall.value_or(0)) <= e.error_limit
                            ? "A part of x that is far smaller than the rest"
                            : "x";
    if (std::isinf(gain_of(j)))
      return "The matrix is singular to working precision, so x may have no correct digit";
    return doubt_in_words(which, *e.error);
  }

  const linear_system& system_;
  matrix_ref b_;
  const certify_terms& terms_;
  const accuracy_goal& goal_ = terms_.goal;
  std::optional<probe_findings>& probed_;
  iterate x_;
  refinement loop_{
      x_,
      {system_.rounds_on_trial ? std::min<extent>(terms_.max_iterations, *system_.rounds_on_trial)
                               : terms_.max_iterations,
       system_.rounds_on_trial.value_or(terms_.max_corrections), [this](const iteration_news& now) {
         return !terms_.keep_going ||
                terms_.keep_going({now.iterations, now.residual / x_.figures().b, false, now.rate});
       }}};
  list<column_error> errors_ = list<column_error>::filled(x_.columns());
  /// The few columns, if any, that the first solve has left open.
  index_list stragglers_;
  row_scale rows_ = row_scale::own;
  /// If it was not the loop on x that stopped.
  std::optional<solve_outcome> stopped_;
};

}  // namespace

accuracy_goal accuracy_goal::of(const krylov_options& options, element_type type) {
  return {.tolerance = options.relative_tolerance.value_or(default_tolerance(type)),
          .absolute_tolerance = options.absolute_tolerance,
          .judges_error = options.componentwise.value_or(true),
          .probes = options.componentwise.value_or(true),
          .rows = options.componentwise ? row_scale::of_parts_if_unloaded : row_scale::of_parts};
}

std::vector<solve_summary> certified_solve(const linear_system& system, const paired_columns& b,
                                           const paired_columns& x, const certify_terms& terms,
                                           std::optional<probe_findings>& probed) {
  const extent cols = b.high.cols;
  const auto solve = [&](extent first, extent width) {
    return certifier(system, columns_in(b, first, width), terms, probed)
        .solve(columns_in(x, first, width));
  };
  auto all = list<solve_summary>::filled(cols * b.high.count);
  for (extent first = 0; first < cols; first += widest_block) {
    const extent width = std::min(widest_block, cols - first);
    const list<solve_summary> block = solve(first, width);
    for (extent k = 0; k < block.count(); ++k) all[k / width * cols + first + k % width] = block[k];
  }
  // GMRES takes one column at a time.
  for (extent j = 0; j < cols && cols > 1 && b.high.count == 1 && system.may_accelerate; ++j)
    if (all[j].outcome == solve_outcome::stagnation ||
        (all[j].outcome == solve_outcome::ill_conditioned && all[j].forward_error < HUGE_VAL))
      all[j] = solve(j, 1).front();
  return all;
}

solve_summary worst_of(std::span<const solve_summary> summaries) {
  const auto badness = [](const solve_summary& s) {
    return (solve_report(s).ok() ? 0 : 1) + (has_solution(s.outcome) ? 0 : 1);
  };
  if (summaries.empty()) return {.forward_error = 0};
  solve_summary worst = std::ranges::max(summaries, {}, badness);
  if (solve_report(worst).ok()) worst.outcome = solve_outcome::converged;
  for (const solve_summary& s : summaries) {
    worst.corrections = std::max(worst.corrections, s.corrections);
    if (!(s.row_backward_error <= worst.row_backward_error) &&
        !std::isnan(worst.row_backward_error))
      worst.row_backward_error = s.row_backward_error;
    if (worst.forward_error) worst.forward_error = std::max(worst.forward_error, s.forward_error);
  }
  return worst;
}

}  // namespace clsolve::detail
