#include "krylov/refinement.hpp"

#include "blas/reductions.hpp"
#include "krylov/weighted_system.hpp"
#include "runtime/transfer.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

/// A row with a larger error has hardly been solved, so not even its size is known yet.
constexpr double unsolved_error = 0.01;
/// Each correction reaches rows some digits smaller, and this many reach the end of any range.
constexpr int most_corrections = 64;
/// The corrections that may be solved without any gain to show for it.
constexpr int most_setbacks = 2;

/// Where the residual is at fault, row by row.
struct faults {
  explicit faults(const row_sizes& rows) {
    const auto error = [&](extent i) { return rows.residual[i] / rows.size[i]; };
    for (extent i = 0; i < rows.size.count(); ++i) worst_error = std::max(worst_error, error(i));
    for (extent i = 0; i < rows.size.count(); ++i) {
      const double size = rows.size[i];
      if (error(i) > unsolved_error) largest_unsolved = std::max(largest_unsolved, size);
      if (error(i) > worst_error / 100) largest_faulty = std::max(largest_faulty, size);
      if (error(i) > 0) smallest = std::min(smallest, size);
    }
  }

  double worst_error = 0;
  /// These are sizes of rows. The first is zero if no row is unsolved.
  double largest_unsolved = 0;
  double largest_faulty = 0;
  double smallest = HUGE_VAL;
};

class refinement {
 public:
  refinement(krylov_method method, const krylov_problem& problem, const krylov_options& options,
             const refinement_help& help)
      : method_(method), p_(problem), options_(options), help_(help) {}

  refinement_end run() {
    solve_in_norm();
    // The rows are of no interest if the solve was cut short before the norm was small.
    if (std::isfinite(summary_.relative_residual) &&
        (can_go_on() || summary_.relative_residual <= tolerance_)) {
      assess();
      correct_while_it_helps();
      look_for_hidden_b();
      if (help_.on_end && found_.rows_hold && b_norm_ > 0) help_.on_end(r_, products_);
    }
    summary_.outcome = stopped_;
    summary_.iterations = iterations_;
    return {summary_, found_, tolerance_, sensitivity_};
  }

 private:
  bool can_go_on() const {
    return stopped_ == solve_outcome::stagnation || stopped_ == solve_outcome::breakdown;
  }
  bool is_done() const { return found_.rows_hold && summary_.relative_residual <= aim_; }

  /// Notes how a run of the method ended. One that met its own goal leaves x to be judged.
  void note(const solve_summary& run) {
    iterations_ += run.iterations;
    stopped_ = solve_report(run).ok() ? solve_outcome::stagnation : run.outcome;
  }

  void solve_in_norm() {
    if (help_.direct) return measure();
    krylov_options first = options_;
    if (help_.aim) first.relative_tolerance = help_.aim;
    if (help_.on_run) help_.on_run(std::max(aim_, epsilon_));
    summary_ = run_with_restarts(method_, p_, first, r_);
    note(summary_);
  }

  /// Updates r and the normwise figures.
  void measure() {
    summary_ = run_with_restarts(method_, p_, {.max_iterations = 0, .use_initial_guess = true}, r_);
    if (!std::isfinite(summary_.relative_residual)) stopped_ = solve_outcome::not_finite;
  }

  /// Gathers the evidence for the current x, whose residual is in r.
  void assess() {
    rows_.reset();
    errors_ = {};
    found_ = {};
    if (!std::isfinite(summary_.relative_residual)) return;
    if (b_norm_ == 0) {
      found_ = {0, 0};
      return;
    }
    p_.a->apply_moduli(exec_, p_.x, products_.ref());
    const double terms = 1 + nrm2(exec_, products_.ref()) / b_norm_;
    summary_.rounding = std::max(summary_.rounding, epsilon_ * terms);
    double& residual = summary_.relative_residual;
    if (help_.exact_residual && residual + summary_.rounding > tolerance_ &&
        residual <= tolerance_ + 16 * summary_.rounding)
      residual = help_.exact_residual(p_.b, p_.x, r_.ref());
    found_ = {residual, residual * epsilon_ / summary_.rounding};

    errors_ = test_rows(exec_, r_, products_, p_.b, {}, row_tolerance());
    if (errors_.hold() || !options_.componentwise.value_or(true) ||
        (options_.absolute_tolerance > 0 && residual * b_norm_ <= options_.absolute_tolerance))
      return;
    errors_ = test_rows(exec_, r_, products_, p_.b, device_copy(exec_, type_, raise_to_floors()),
                        row_tolerance());
    found_.rows_hold = errors_.hold();
    if (!found_.rows_hold) summary_.worst_row_error = faults(rows()).worst_error;
  }

  /// This keeps the error in x, as far as it is known, within a few hundred tolerances.
  double row_tolerance() const { return aim_ / std::max(1.0, sensitivity_ / 10); }

  row_sizes& rows() {
    if (!rows_) rows_ = read_row_sizes(exec_, r_, products_, p_.b);
    return *rows_;
  }

  /// Raises the sizes of the rows that cannot or need not be right to their own scale, and returns
  /// all the sizes. Besides tails, those are rows whose terms should all be zero: their errors stay
  /// near 1 while each correction shrinks them.
  const list<double>& raise_to_floors() {
    row_sizes& now = rows();
    const list<double> tails =
        help_.floors ? help_.floors(now, p_.x) : list<double>::filled(p_.b.rows);
    peaks_.resize(now.size.size());
    for (extent i = 0; i < p_.b.rows; ++i) {
      if (now.b[i] == 0) peaks_[i] = std::max(peaks_[i], now.size[i]);
      now.size[i] = std::max({now.size[i], tails[i], epsilon_ * peaks_[i]});
    }
    return now.size;
  }

  /// The factor by which the residual has yet to fall.
  double shortfall() const {
    const double in_norm = found_.relative_residual / std::max(aim_, epsilon_ * epsilon_);
    if (found_.rows_hold) return in_norm;
    return std::max({in_norm, errors_.excess,
                     summary_.worst_row_error / row_error_limit(row_tolerance(), type_)});
  }

  bool is_worth_correcting() const {
    if (is_done() || !can_go_on()) return false;
    if (!found_.rows_hold || help_.direct) return true;
    if (found_.relative_residual <= tolerance_) return false;
    // Beyond rounding, an exact residual can still gain about a digit.
    return !is_within_rounding(found_, type_) ||
           (help_.exact_residual && found_.relative_residual <= 8 * tolerance_);
  }

  void correct_while_it_helps() {
    for (int k = 0; k < most_corrections && is_worth_correcting(); ++k) {
      if (iterations_ >= limit_) {
        stopped_ = solve_outcome::iteration_limit;
      } else if (!try_correction()) {
        return;
      }
    }
  }

  /// Returns whether another is worth trying. One that only did harm is undone.
  bool try_correction() {
    const faults before(rows());
    const bool had_unsolved = before.largest_unsolved > 0;
    if (had_unsolved) least_unsolved_ = std::min(least_unsolved_, before.largest_unsolved);
    const double shortfall_before = shortfall();
    const double row_tolerance_before = row_tolerance();
    const work_vector previous(exec_, type_, p_.x.rows);
    assign(exec_, p_.x, previous.ref());

    const correction_end end = correct(before);
    // A correction changes unsolved rows greatly in any system, so it then says nothing of the
    // condition.
    if (end.solved && !had_unsolved && before.worst_error > 0)
      sensitivity_ = std::max(sensitivity_, end.change / before.worst_error);
    measure();
    assess();
    if (is_done()) return false;

    // While rows are unsolved the errors stay near 1, and progress shows in those rows' size.
    const bool reached_further = end.solved && had_unsolved && can_go_on();
    // A correction that left out some rows cannot reduce their residual, so less is asked of it.
    const double enough = end.solved && end.left_out_rows ? 0.9 : 0.5;
    const bool gained = shortfall() < enough * shortfall_before ||
                        (end.solved && row_tolerance() < row_tolerance_before / 2) ||
                        (reached_further && faults(rows()).largest_unsolved < least_unsolved_ / 10);
    if (gained) return true;
    // Correcting some rows can make others fail, so a few corrections may follow without a gain.
    if (end.solved && !found_.rows_hold && ++setbacks_ <= most_setbacks) return true;
    if (shortfall() > shortfall_before) go_back_to(previous);
    // On a singular system, a residual that lacks some rows may have no correction at all.
    return end.left_out_rows && std::exchange(may_leave_out_rows_, false);
  }

  void go_back_to(const work_vector& previous) {
    assign(exec_, previous.ref(), p_.x);
    measure();
    assess();
  }

  struct correction_end {
    /// Whether the method made headway with it.
    bool solved = false;
    bool left_out_rows = false;
    /// The most that its terms in any row came to, over that row's size.
    double change = 0;
  };

  /// Solves for a correction, and adds it to x.
  correction_end correct(const faults& found) {
    correction_end end;
    // The norms of CG and MINRES cannot be weighted, but no scaling changes them.
    const bool weighted = !needs_symmetry(method_);
    const list<double>& sizes = rows().size;
    const double least = found.largest_unsolved > 0 ? found.largest_unsolved : found.smallest;
    list<double> weights = list<double>::filled(p_.b.rows, 1);
    list<double> chosen = weights;
    for (extent i = 0; i < p_.b.rows; ++i) {
      if (weighted) weights[i] = 1 / power_of_two_near(std::max(sizes[i], least), type_);
      // The residual of far larger rows would dominate the norm, so the correction leaves them out.
      const bool drowns =
          may_leave_out_rows_ && !found_.rows_hold && sizes[i] > 1000 * found.largest_faulty;
      chosen[i] = drowns ? 0 : weights[i];
      end.left_out_rows = end.left_out_rows || drowns;
    }
    permute(exec_, {}, device_copy(exec_, type_, chosen), r_.ref(), r_.ref());

    const auto [a, m] =
        weighted ? with_weights(exec_, type_, p_.a, p_.m, weights) : weighted_system{p_.a, p_.m};
    // The next assessment recomputes r and the products, so their vectors are free until then.
    const matrix_ref& correction = products_.ref();
    const solve_summary run =
        run_with_restarts(method_, {exec_, a, m, r_.ref(), correction}, options_for_correction(),
                          work_vector(exec_, type_, p_.x.rows));
    note(run);
    corrected_ = true;
    axpby(exec_, 1, correction, 1, p_.x);
    end.solved = run.relative_residual <= 0.1;

    p_.a->apply_moduli(exec_, correction, r_.ref());
    const list<double> terms = download_moduli(exec_, r_.ref());
    for (extent i = 0; i < p_.b.rows; ++i)
      end.change = std::max(end.change, terms[i] / (sizes[i] + terms[i]));
    return end;
  }

  krylov_options options_for_correction() const {
    // A correction is computed in the same precision, so it cannot have all the digits itself.
    const double deepest = std::clamp(aim_ / 10, std::pow(epsilon_, 2.0 / 3), 0.01);
    const double reduction = std::clamp(0.1 / shortfall(), deepest, 0.1);
    const double start = std::max(summary_.relative_residual, epsilon_ * epsilon_);
    if (help_.on_run) help_.on_run(start * reduction);
    krylov_options inner{.relative_tolerance = reduction,
                         .max_iterations = limit_ - iterations_,
                         .restart = options_.restart,
                         .flexible = options_.flexible};
    if (options_.progress)
      inner.progress = [this, start](const solve_progress& now) {
        return options_.progress({iterations_ + now.iteration(), start * now.relative_residual()});
      };
    return inner;
  }

  /// Where the terms of A x nearly cancel, errors that are small beside them need not be small
  /// beside b. If further corrections cannot make them so, A may be singular.
  void look_for_hidden_b() {
    const double limit = std::max(10 * tolerance_, 1000 * epsilon_);
    double excess = residual_where_terms_cancel() / limit;
    if (excess > 1 && can_go_on()) {
      const double needed = faults(rows()).worst_error / excess;
      sensitivity_ = std::max(sensitivity_, 10 * aim_ / std::max(needed / 100, epsilon_ / 100));
      assess();
      correct_while_it_helps();
      excess = residual_where_terms_cancel() / limit;
    }
    found_.b_may_be_hidden = excess > 1 || summary_.rounding > 10 * limit;
  }

  /// This takes several passes over A on the host, so it is skipped, and gives 0, if an iteration
  /// solved a well-scaled system with no correction and no row gave cause for doubt.
  double residual_where_terms_cancel() {
    if (!help_.residual_where_terms_cancel || !options_.componentwise.value_or(true) ||
        !found_.rows_hold || !std::isfinite(found_.relative_residual) || b_norm_ == 0)
      return 0;
    if (!help_.badly_scaled && !help_.direct && !corrected_ && !errors_.any_b_below_limit) return 0;
    if (help_.is_surely_regular && help_.is_surely_regular()) return 0;
    return help_.residual_where_terms_cancel(rows(), p_.x);
  }

  krylov_method method_;
  const krylov_problem& p_;
  const krylov_options& options_;
  const refinement_help& help_;
  executor& exec_ = p_.exec;
  element_type type_ = p_.x.type;
  double epsilon_ = epsilon_of(type_);
  double b_norm_ = nrm2(exec_, p_.b);
  double tolerance_ = overall_tolerance(options_, type_, b_norm_);
  double aim_ = help_.aim.value_or(tolerance_);
  extent limit_ = options_.max_iterations.value_or(default_iteration_limit);
  work_vector r_{exec_, type_, p_.x.rows};
  /// |A| |x|
  work_vector products_{exec_, type_, p_.x.rows};

  extent iterations_ = 0;
  solve_outcome stopped_ = solve_outcome::stagnation;
  double sensitivity_ = help_.sensitivity;
  /// The least size that the largest unsolved row has had.
  double least_unsolved_ = HUGE_VAL;
  int setbacks_ = 0;
  bool corrected_ = false;
  bool may_leave_out_rows_ = true;
  /// The largest size that each row whose b is zero has had.
  list<double> peaks_;

  // These describe the current x.
  solve_summary summary_;
  evidence found_;
  row_errors errors_;
  std::optional<row_sizes> rows_;
};

}  // namespace

refinement_end solve_and_refine(krylov_method method, const krylov_problem& problem,
                                const krylov_options& options, const refinement_help& help) {
  return refinement(method, problem, options, help).run();
}

}  // namespace clsolve::detail
