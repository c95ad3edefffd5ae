#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "solver/automatic_solver.hpp"
#include "solver/memory.hpp"
#include "solver/paired_system.hpp"
#include "solver/solver_state.hpp"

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
  paired_refinement(solver_state& single, const paired_matrix& a, element_type type,
                    const krylov_options& options, const column_place& place)
      : s_(single), a_(a), type_(type), options_(options), place_(place) {}

  solver_report run(const void* b, void* x) {
    // A further scale brings b near 1.
    const list<double> sizes = moduli_at(b, type_, rows_);
    double largest = 0;
    for (extent i = 0; i < rows_; ++i) largest = std::max(largest, sizes[i] * a_.row_scales()[i]);
    const double unit = largest > 0 ? power_of_two_near(largest, type_) : 1;
    const list<double> of_x = times(a_.column_scales(), unit);
    b_ = to_pairs(exec_, type_, b, times(a_.row_scales(), 1 / unit));
    x_ = to_pairs(exec_, type_, options_.use_initial_guess && largest > 0 ? x : nullptr,
                  reciprocals(of_x));
    of_rows_ = times(reciprocals(a_.row_scales()), unit);
    b_norm_ = scaled_norm(sizes, list<double>::filled(rows_, 1));
    tolerance_ = overall_tolerance(options_, type_, b_norm_);
    end_.forward_error = 0;
    if (largest > 0) refine(of_x);
    from_pairs(exec_, x_, of_x, x);
    return {end_, std::move(attempts_), estimate_};
  }

 private:
  void refine(const list<double>& of_x) {
    // A correction shows the error that x had, and the rate at which they shrink what it has now.
    const double enough = std::max(100 * tolerance_, 1e-12);
    double change = HUGE_VAL;
    double first_rate = 0;
    int stalls = 0;
    measure();
    for (int k = 0; k < most_paired_corrections && stalls < 2 && !(change <= enough && holds_);
         ++k) {
      const double before = change;
      const std::optional<double> made = correct(of_x);
      if (!made) break;
      change = *made;
      if (k == 1 && before > 0) first_rate = change / before;
      stalls += change > before / 2 ? 1 : 0;
      measure();
    }
    // That rate is about the condition number times a float's epsilon.
    end_.forward_error = change + first_rate * 0x1p-22;
    judge(change <= std::max(enough, 1e-5));
  }

  void judge(bool has_settled) {
    using enum solve_outcome;
    const bool at_rounding = end_.worst_row_error == 0 && end_.backward_error <= 16 * pair_epsilon;
    if (has_settled && (holds_ || at_rounding)) {
      end_.outcome = holds_ ? converged : precision_limit;
      return;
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

  /// Leaves the residual in r, and tests it in norm and row by row.
  void measure() {
    a_.residual(b_, x_, r_);
    const work_vector products(exec_, single_, rows_);
    a_.products(x_, products);
    const row_sizes rows = read_row_sizes(exec_, r_, products, b_.high.ref());
    largest_residual_ = std::ranges::max(rows.residual);
    const double residual = scaled_norm(rows.residual, of_rows_);
    end_.relative_residual = residual / b_norm_;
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
    for (extent i = 0; i < rows_; ++i) {
      // The terms of a row whose b is zero may all be noise that each correction shrinks.
      if (rows.b[i] == 0) peaks_[i] = std::max(peaks_[i], rows.size[i]);
      worst = std::max(worst, rows.residual[i] /
                                  std::max({rows.size[i], floors[i], 1e-7 * peaks_[i], faintest}));
    }
    if (worst <= 30 * tolerance_ + 16 * pair_epsilon) return;
    end_.worst_row_error = worst;
    holds_ = false;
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
                           (!stopped_ && report.relative_residual() < 0.5);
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
    if (const auto off = report.inconsistency()) end_.inconsistency = *off * end_.relative_residual;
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

  solver_state& s_;
  const paired_matrix& a_;
  element_type type_;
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

  double largest_residual_ = 0;
  bool holds_ = false;
  solve_summary end_;
  /// Of a solve in single precision that met a limit.
  std::optional<solve_summary> stopped_;
  std::vector<solver_attempt> attempts_;
  std::optional<double> estimate_;
};

class paired_solver final : public automatic_solver {
 public:
  paired_solver(const context& ctx, any_host_matrix a, const solver_options& options)
      : given_(std::move(a)),
        a_(ctx.executor(), given_, inspect(given_, options.numbering).hermitian),
        single_(ctx, a_.take_rounded(), in_single(options)) {
    single_.only_corrects = true;
    for (device_array* vector : {&single_.b, &single_.best, &single_.x})
      *vector = {ctx.executor(), single_.matrix.type(), order()};
  }

  extent order() const override { return order_of(given_); }

  void refresh(any_host_matrix a) override {
    paired_matrix pairs(single_.ctx.executor(), a, inspect(a, single_.options.numbering).hermitian);
    take_new_values(single_, pairs.take_rounded());
    a_ = std::move(pairs);
    given_ = std::move(a);
  }
  void refresh_values(const void* values, extent count) override {
    refresh(given_order.with_values(given_, values, count));
  }

  std::vector<solver_report> solve(const void* b, extent cols, void* x,
                                   const krylov_options& options) override {
    const element_type type = type_of(given_);
    const extent bytes = order() * size_of(type);
    const auto b_at = [&](extent j) { return static_cast<const std::byte*>(b) + j * bytes; };
    const auto x_at = [&](extent j) { return static_cast<std::byte*>(x) + j * bytes; };
    for (extent j = 0; j < cols; ++j) {
      const auto check = [&](const void* column, std::string_view name) {
        require_finite_column(moduli_at(column, type, order()), name,
                              cols > 1 ? std::optional(j) : std::nullopt,
                              single_.options.numbering);
      };
      check(b_at(j), "the right-hand side");
      if (options.use_initial_guess) check(x_at(j), "the initial guess");
    }
    single_.matrix.restore_device_values();
    std::vector<solver_report> reports;
    try {
      for (extent j = 0; j < cols; ++j) {
        const bool goes_on = j == 0 || reports.back().outcome() != solve_outcome::cancelled;
        // Each takes about three solves.
        reports.push_back(goes_on
                              ? paired_refinement(single_, a_, type, options, {j, 3 * (cols - j)})
                                    .run(b_at(j), x_at(j))
                              : cancelled_report());
      }
    } catch (...) {
      single_.current.reset();
      throw;
    }
    single_.ctx.executor().save_programs();
    return reports;
  }

  void refresh(const csr_ref& /*a*/) override { refuse_views(); }
  void refresh_values(const matrix_ref& /*values*/) override { refuse_views(); }
  std::vector<solver_report> solve(const matrix_ref& /*b*/, const matrix_ref& /*x*/,
                                   const krylov_options& /*options*/) override {
    refuse_views();
  }

 private:
  [[noreturn]] void refuse_views() const {
    fail(error_code::unsupported,
         "{} has no double precision, so a solver that emulates it takes arrays on the host only",
         single_.ctx.device().name());
  }

  /// Vectors that stand for unknowns are scaled as those are.
  solver_options in_single(solver_options options) const {
    options.estimate_error = false;
    if (options.memory_limit)
      options.memory_limit = spend(*options.memory_limit, a_.bytes(), "the matrix as pairs");
    for (std::optional<host_matrix<double>>* vectors :
         {&options.null_space, &options.multigrid.near_null}) {
      if (!*vectors || (*vectors)->rows() != order()) continue;
      std::vector<double> values;
      (*vectors)->to_dense().for_each(
          [&](extent i, extent, double value) { values.push_back(value / a_.column_scales()[i]); });
      *vectors = host_matrix<double>::dense(order(), (*vectors)->cols(), std::move(values));
    }
    return options;
  }

  any_host_matrix given_;
  paired_matrix a_;
  solver_state single_;
};

}  // namespace

std::shared_ptr<automatic_solver> make_paired_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options) {
  return std::make_shared<paired_solver>(ctx, std::move(a), options);
}

}  // namespace clsolve::detail
