#include "solver/paired_refinement.hpp"

#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "solver/regularity.hpp"

namespace clsolve::detail {
namespace {

/// What each solve in single precision is to gain.
constexpr double correction_tolerance = 1e-4;
constexpr int most_paired_corrections = 40;
constexpr extent default_paired_iterations = 10000;

/// The 2-norm of the products.
double scaled_norm(const list<double>& values, const list<double>& scales) {
  double norm = 0;
  for (extent i = 0; i < values.count(); ++i) norm = std::hypot(norm, values[i] * scales[i]);
  return norm;
}

list<double> times(list<double> scales, double factor) {
  for (double& scale : scales) scale *= factor;
  return scales;
}

/// One right-hand side: solves in single precision for the error of x, until that is small.
class paired_refinement {
 public:
  paired_refinement(const paired_problem& problem, const krylov_options& options,
                    const column_place& place)
      : problem_(problem), options_(options), place_(place) {}

  solver_report run(const void* b, void* x) {
    // A further scale brings b near 1.
    const list<double> sizes = moduli_at(b, type_, rows_);
    double largest = 0;
    for (extent i = 0; i < rows_; ++i) largest = std::max(largest, sizes[i] * a_.row_scales()[i]);
    const double unit = largest > 0 ? power_of_two_near(largest, type_) : 1;
    const list<double> of_x = times(a_.column_scales(), unit);
    b_ = to_pairs(exec_, type_, b, times(a_.row_scales(), 1 / unit));
    // A guess that would overflow is further from x than zero is.
    const bool guessed = options_.use_initial_guess && largest > 0 &&
                         scaled_norm(moduli_at(x, type_, rows_), reciprocals(of_x)) < 0x1p80;
    x_ = to_pairs(exec_, type_, guessed ? x : nullptr, reciprocals(of_x));
    of_rows_ = times(reciprocals(a_.row_scales()), unit);
    b_norm_ = scaled_norm(sizes, list<double>::filled(rows_, 1));
    tolerance_ = overall_tolerance(options_, type_, b_norm_);
    end_.forward_error = 0;
    if (largest > 0) refine(of_x);
    if (!problem_.estimates_error) end_.forward_error.reset();
    from_pairs(exec_, x_, of_x, x);
    return {end_, std::move(attempts_), estimate_};
  }

 private:
  void refine(const list<double>& of_x) {
    // A correction shows the error that x had, and the rate at which they shrink what it has now.
    const double enough = std::max(100 * tolerance_, 1e-12);
    double change = HUGE_VAL;
    double first_rate = 0;
    double rate = 1;
    int stalls = 0;
    measure();
    for (int k = 0; k < most_paired_corrections && stalls < 2; ++k) {
      if (change <= enough && holds_) break;
      const double before = change;
      const std::optional<double> made = correct(of_x);
      if (!made) break;
      change = *made;
      if (k > 0 && before > 0) rate = change / before;
      if (k == 1) first_rate = rate;
      stalls += change > before / 2 ? 1 : 0;
      measure();
      if (stopped_) break;
    }
    // The first rate is about the condition number times a float's epsilon.
    end_.forward_error =
        change * std::clamp(30 * std::max(rate, first_rate), 1e-3, 1.0) + first_rate * 0x1p-22;
    judge(change <= std::max(enough, 1e-5));
  }

  void judge(bool has_settled) {
    using enum solve_outcome;
    const bool at_rounding = end_.worst_row_error == 0 && end_.backward_error <= 16 * pair_epsilon;
    if (has_settled && (holds_ || at_rounding)) {
      // A matrix that is singular to a float may have many x that pass.
      const bool needs_regular = may_hide_b();
      const bool regular = (needs_regular || problem_.estimates_error) && is_regular();
      if (!regular) end_.forward_error = HUGE_VAL;
      end_.outcome = holds_ ? converged : precision_limit;
      if (regular || !needs_regular) return;
    }
    end_.forward_error.reset();
    if (stopped_) {
      end_.outcome = stopped_->outcome;
      end_.explanation = stopped_->explanation;
    } else if (end_.inconsistency > std::max(tolerance_, end_.relative_residual / 2)) {
      end_.outcome = singular;
      end_.explanation = fmt::format("b is {:.1e} of its norm from any that has a solution",
                                     end_.inconsistency.value_or(0));
    } else {
      end_.outcome = stagnation;
      end_.explanation =
          "The matrix is singular, or too ill-conditioned for double precision to be made from "
          "single. Use a device that has double precision";
    }
  }

  /// On a singular system x can grow until b is lost in the rounding of A x.
  bool may_hide_b() {
    const matrix_ref& x = x_.high.ref();
    const double doubt =
        residual_where_terms_cancel(s_.matrix.host(), download_moduli(exec_, x), rows_found_,
                                    s_.matrix.noise_floors(rows_found_, x), pair_epsilon, true);
    return doubt > std::max(10 * tolerance_, 1000 * pair_epsilon) || !holds_;
  }

  bool is_regular() {
    const krylov_options in_norm{
        .progress = options_.progress, .restart = options_.restart, .componentwise = false};
    paired_refinement other(problem_, in_norm, place_);
    other.end_.iterations = end_.iterations;
    if (!s_.matrix.is_known_regular() && other.solves_random_system()) s_.matrix.note_regular();
    stopped_ = other.stopped_;
    return s_.matrix.is_known_regular();
  }

  /// A singular matrix leaves about 1 / sqrt(n) of a random b out of reach.
  bool solves_random_system() {
    const null_space* null = s_.matrix.null_vectors();
    const auto ones = list<double>::filled(rows_, 1);
    of_rows_ = s_.matrix.row_scales();
    b_ = to_pairs(exec_, type_, nullptr, ones);
    x_ = to_pairs(exec_, type_, nullptr, ones);
    fill_with_noise(exec_, r_, 1);
    permute(exec_, {}, device_copy(exec_, single_, reciprocals(of_rows_)), r_.ref(), b_.high.ref());
    if (null != nullptr) null->onto_range()->apply(exec_, b_.high.ref(), b_.high.ref());
    b_norm_ = std::sqrt(static_cast<double>(rows_));
    // That projection is in single precision.
    tolerance_ = null != nullptr ? 1e-5 : 1e-7;
    measure();
    for (int stalls = 0; !holds_ && stalls < 2;) {
      const double before = end_.relative_residual;
      if (!correct(ones)) return false;
      measure();
      stalls += end_.relative_residual < before / 2 ? 0 : 1;
    }
    return holds_ && pair_epsilon * scaled_norm(rows_found_.size, of_rows_) < 1e-5 * b_norm_;
  }

  /// Leaves the residual in r, and tests it in norm and row by row.
  void measure() {
    a_.residual(b_, x_, r_);
    const work_vector products(exec_, single_, rows_);
    a_.products(x_, products);
    const row_sizes& rows = rows_found_ = read_row_sizes(exec_, r_, products, b_.high.ref());
    const double residual = scaled_norm(rows.residual, of_rows_);
    const list<double> reachable = take_into_range(rows.residual);
    end_.relative_residual = residual / b_norm_;
    largest_residual_ = std::ranges::max(reachable);
    end_.backward_error = residual / scaled_norm(rows.size, of_rows_);
    end_.worst_row_error = 0;
    holds_ = end_.relative_residual <= tolerance_;
    if (!options_.componentwise.value_or(true) || (holds_ && options_.absolute_tolerance > 0) ||
        (!holds_ && end_.backward_error > 16 * pair_epsilon))
      return;
    // Below this, the low parts of the pairs underflow.
    constexpr double faintest = 1e-24;
    const list<double> floors = s_.matrix.floors(rows, x_.high.ref());
    peaks_.resize(floors.size());
    double worst = 0;
    double worst_reachable = 0;
    for (extent i = 0; i < rows_; ++i) {
      // The terms of a row whose b is zero may all be noise that each correction shrinks.
      if (rows.b[i] == 0) peaks_[i] = std::max(peaks_[i], rows.size[i]);
      const double size = std::max({rows.size[i], floors[i], 1e-7 * peaks_[i], faintest});
      worst = std::max(worst, rows.residual[i] / size);
      worst_reachable = std::max(worst_reachable, reachable[i] / size);
    }
    // Past what a float can resolve, corrections grow small while x is still wrong. The rows then
    // stop well short of the second limit.
    if (worst <= 30 * tolerance_ + 64 * pair_epsilon &&
        worst_reachable <= 1e-4 * tolerance_ + 64 * pair_epsilon)
      return;
    end_.worst_row_error = worst;
    holds_ = false;
  }

  /// Leaves in r the part that null vectors do not put out of reach, and gives its moduli.
  list<double> take_into_range(const list<double>& moduli) {
    const null_space* null = s_.matrix.null_vectors();
    if (null == nullptr || null->onto_range()->is_identity()) return moduli;
    const work_vector rest(exec_, single_, rows_);
    assign(exec_, r_.ref(), rest.ref());
    null->onto_range()->apply(exec_, r_.ref(), r_.ref());
    axpby(exec_, -1, r_.ref(), 1, rest.ref());
    end_.inconsistency = scaled_norm(download_moduli(exec_, rest.ref()), of_rows_) / b_norm_;
    return download_moduli(exec_, r_.ref());
  }

  /// Gives the correction's largest element over x's, or nothing if the solve must end.
  std::optional<double> correct(const list<double>& of_x) {
    if (largest_residual_ == 0) return 0;
    if (!std::isfinite(end_.relative_residual)) return std::nullopt;
    const double scale = power_of_two_near(largest_residual_, single_);
    axpby(exec_, 1 / scale, r_.ref(), 0, s_.b.ref());
    const solver_report report = solve_in_range(s_, options_for_correction(), place_);
    // The corrections of one system are not further systems to come.
    s_.solves = place_.number + solves_before_;
    note(report);
    using enum solve_outcome;
    const solve_outcome outcome = report.outcome();
    if (outcome == cancelled || outcome == iteration_limit || outcome == memory_limit ||
        outcome == preconditioner_failed)
      stopped_ = report.summary();
    // A null vector leaves part of the residual out of reach, and x has solved for the rest.
    const bool is_usable = report.ok() || (outcome == singular && report.nullity() > 0) ||
                           report.relative_residual() < 0.5;
    if (!is_usable) return std::nullopt;
    add_to_pairs(exec_, scale, s_.best.ref(), x_);
    const auto largest = [&](const device_array& v) {
      const list<double> sizes = download_moduli(exec_, v.ref());
      double most = 0;
      for (extent i = 0; i < rows_; ++i) most = std::max(most, sizes[i] * of_x[i]);
      return most;
    };
    const double change = scale * largest(s_.best);
    return change == 0 ? 0 : change / largest(x_.high);
  }

  krylov_options options_for_correction() const {
    krylov_options inner{
        .relative_tolerance = correction_tolerance,
        .max_iterations =
            options_.max_iterations.value_or(default_paired_iterations) - end_.iterations,
        .restart = options_.restart,
        .componentwise = options_.componentwise};
    if (options_.progress)
      inner.progress = [this](const solve_progress& now) {
        return options_.progress({end_.iterations + now.iteration(),
                                  end_.relative_residual * now.relative_residual(),
                                  {now.attempt(), now.column(), now.stage(), now.fraction()}});
      };
    return inner;
  }

  /// A step that goes on from one correction to the next is one attempt.
  void note(const solver_report& report) {
    end_.iterations += report.iterations();
    end_.nullity = report.nullity();
    estimate_ = report.reciprocal_condition();
    for (const solver_attempt& attempt : report.attempts()) {
      if (attempts_.empty() || !attempts_.back().reason().empty() ||
          attempts_.back().description() != attempt.description()) {
        attempts_.push_back(attempt);
        continue;
      }
      attempt_summary joined = attempts_.back().summary();
      joined.reason = attempt.reason();
      joined.iterations += attempt.iterations();
      joined.seconds += attempt.seconds();
      attempts_.back() = solver_attempt(std::move(joined));
    }
  }

  const paired_problem& problem_;
  solver_state& s_ = problem_.single;
  const paired_matrix& a_ = problem_.a;
  element_type type_ = problem_.type;
  const krylov_options& options_;
  column_place place_;
  executor& exec_ = s_.ctx.executor();
  element_type single_ = single_type(type_);
  extent rows_ = s_.matrix.facts().size;
  extent solves_before_ = s_.solves - place_.number + 1;

  paired_vector b_;
  paired_vector x_;
  work_vector r_{exec_, single_, rows_};
  /// What takes a residual back to the caller's units.
  list<double> of_rows_;
  double b_norm_ = 0;
  double tolerance_ = 0;
  list<double> peaks_;

  row_sizes rows_found_;
  double largest_residual_ = 0;
  bool holds_ = false;
  solve_summary end_;
  /// Of a solve in single precision that met a limit.
  std::optional<solve_summary> stopped_;
  std::vector<solver_attempt> attempts_;
  std::optional<double> estimate_;
};

}  // namespace

solver_report solve_in_pairs(const paired_problem& problem, const void* b, void* x,
                             const krylov_options& options, const column_place& place) {
  return paired_refinement(problem, options, place).run(b, x);
}

}  // namespace clsolve::detail
