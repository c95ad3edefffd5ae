#include "accuracy/null_vectors.hpp"
#include "core/fail.hpp"
#include "methods/memory.hpp"
#include "solver/automatic_solver.hpp"
#include "solver/column_solve.hpp"
#include "solver/paired_system.hpp"

namespace clsolve::detail {
namespace {

/// Columns that stand for unknowns are scaled as those are.
host_matrix<double> in_units_of(const paired_matrix& a, const host_matrix<double>& columns) {
  std::vector<triplet<double>> entries;
  columns.for_each([&](extent i, extent j, double value) {
    entries.push_back(
        {static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value / a.scales(true)[i]});
  });
  const auto scaled = host_matrix<double>::sparse(columns.rows(), columns.cols(), entries);
  return columns.is_dense() ? scaled.to_dense() : scaled;
}

class paired_solver final : public automatic_solver {
 public:
  paired_solver(const context& ctx, any_host_matrix a, const solver_options& options)
      : given_(std::move(a)),
        a_(ctx.executor(), given_, inspect(given_, options.numbering).hermitian),
        null_space_(options.null_space),
        single_(single_state(ctx, options)) {}

  const context& owner() const override { return single_.ctx; }
  const any_host_matrix& matrix() const override { return given_; }

  void refresh(any_values values) override {
    any_host_matrix a = given_;
    swap_values(a, values);
    paired_matrix pairs(exec(), a, inspect(a, single_.options.numbering).hermitian);
    any_host_matrix rounded = pairs.take_rounded();
    std::optional<host_matrix<double>> null =
        null_space_in_single(a, rounded, pairs, single_.options.numbering);
    std::swap(null, single_.options.null_space);
    try {
      single_.take_new_values(values_in_pattern(single_.matrix.pattern(), std::move(rounded)));
    } catch (...) {
      single_.options.null_space = std::move(null);
      throw;
    }
    a_ = std::move(pairs);
    given_ = std::move(a);
  }

  std::vector<solver_report> solve(orientation way, const void* b, extent cols, void* x,
                                   const krylov_options& options) override {
    return with_double_type(type_of(given_), [&]<class T>(T) {
      return solve_all(way, static_cast<const T*>(b), cols, static_cast<T*>(x), options);
    });
  }

  void refresh(const csr_ref& /*a*/) override { refuse_views(); }
  void refresh(const matrix_ref& /*dense*/) override { refuse_views(); }
  void refresh_values(const matrix_ref& /*values*/) override { refuse_views(); }
  std::vector<solver_report> solve(orientation /*way*/, const matrix_ref& /*b*/,
                                   const matrix_ref& /*x*/,
                                   const krylov_options& /*options*/) override {
    refuse_views();
  }

 private:
  executor& exec() const { return single_.ctx.executor(); }

  template <class T>
  std::vector<solver_report> solve_all(orientation way, const T* b, extent cols, T* x,
                                       const krylov_options& options) {
    const extent n = order_of(given_);
    if (n == 0) return {to_size(cols), {{.forward_error = 0}, {}, std::nullopt}};
    for (extent j = 0; j < cols; ++j) {
      const auto check = [&](const T* column, std::string_view name) {
        require_finite_column(moduli_at(column, type_of(given_), n), name,
                              cols > 1 ? std::optional(j) : std::nullopt,
                              single_.options.numbering);
      };
      check(b + j * n, "the right-hand side");
      if (options.use_initial_guess) check(x + j * n, "the initial guess");
    }
    single_.matrix.restore_device_values();
    std::vector<solver_report> reports;
    for (extent j = 0; j < cols; ++j) {
      const bool goes_on = j == 0 || reports.back().outcome() != solve_outcome::cancelled;
      reports.push_back(goes_on ? solve_one(way, b + j * n, x + j * n, options, {j, cols - j - 1})
                                : cancelled_report());
    }
    return reports;
  }

  template <class T>
  solver_report solve_one(orientation way, const T* b, T* x, const krylov_options& options,
                          column_place place) {
    const extent n = order_of(given_);
    const list<double>& of_x = a_.scales(!way.transposed);
    list<T> scaled_b;
    for (extent i = 0; i < n; ++i)
      scaled_b.push_back(mirror_image(b[i], way.conjugated) * a_.scales(way.transposed)[i]);
    const list<double> units = a_.units_for(moduli_at(scaled_b.data(), type_of(given_), n));
    auto scaled_x = list<T>::filled(n);
    double b_norm = 0;
    for (extent i = 0; i < n; ++i) {
      b_norm = std::hypot(b_norm, std::abs(b[i]));
      scaled_b[i] /= units[i];
      if (options.use_initial_guess)
        scaled_x[i] = mirror_image(x[i], way.conjugated) / of_x[i] / units[i];
    }
    // A guess that would overflow is further from x than zero is.
    if (std::ranges::any_of(scaled_x, [](T value) { return std::abs(value) > 0x1p80; }))
      scaled_x.assign(to_size(n), T());

    // The scales change the norms, so an absolute tolerance becomes a relative one.
    accuracy_goal goal = single_.goal_for(options, type_of(given_));
    if (goal.overall(b_norm) > goal.tolerance)
      goal = {.tolerance = goal.overall(b_norm), .judges_error = false, .probes = goal.probes};
    goal.absolute_tolerance = 0;
    const out_of_reach off =
        single_.bring_into_range(type_of(given_), scaled_b.data(), goal.tolerance);
    const paired_vector on_b = to_pairs(exec(), scaled_b);
    const paired_vector on_x = to_pairs(exec(), scaled_x);
    const column_job job{
        on_b.ref(), on_x.ref(),     options, goal,
        place,      way.transposed, off,     a_.low_parts(way.transposed).residuals()};
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): no values came on the device.
    const solver_report report = solve_column(single_, job).value();
    scaled_x = from_pairs<T>(exec(), on_x);
    for (extent i = 0; i < n; ++i)
      x[i] = mirror_image(scaled_x[i], way.conjugated) * units[i] * of_x[i];
    return with_advice(report);
  }

  /// A matrix that is singular to a float may be regular.
  static solver_report with_advice(const solver_report& report) {
    solve_summary end = report.summary();
    const bool is_doubted = end.outcome == solve_outcome::singular && end.nullity == 0;
    if (!is_doubted && end.outcome != solve_outcome::stagnation &&
        end.outcome != solve_outcome::ill_conditioned)
      return report;
    if (is_doubted) end.outcome = solve_outcome::stagnation;
    end.inconsistency.reset();
    end.explanation =
        "The matrix is singular, or too ill-conditioned for double precision to be made from "
        "single. Use a device that has double precision";
    return {end, report.attempts(), report.reciprocal_condition()};
  }

  [[noreturn]] void refuse_views() const {
    fail(error_code::unsupported,
         "{} has no double precision, so a solver that emulates it takes arrays on the host only",
         single_.ctx.device().name());
  }

  solver_state single_state(const context& ctx, solver_options options) {
    any_host_matrix rounded = a_.take_rounded();
    if (options.memory_limit)
      options.memory_limit = spend(*options.memory_limit, a_.bytes(), "the matrix as pairs");
    options.null_space = null_space_in_single(given_, rounded, a_, options.numbering);
    for (auto* modes : {&options.multigrid.near_null, &options.multigrid.gradient})
      if (*modes && (*modes)->rows() == order_of(given_)) *modes = in_units_of(a_, **modes);
    return {ctx, std::move(rounded), options};
  }

  /// Rounding can make a regular matrix singular, so it is A itself that says what is null.
  std::optional<host_matrix<double>> null_space_in_single(const any_host_matrix& a,
                                                          const any_host_matrix& rounded,
                                                          const paired_matrix& pairs,
                                                          index_base numbering) const {
    if (null_space_ && null_space_->cols() > 0) {
      (void)check_null_vectors(a, *null_space_, numbering);
      return in_units_of(pairs, *null_space_);
    }
    const auto count = [](const any_host_matrix& m) {
      return floating_parts(m, false, true).orthonormal.rows();
    };
    if (!null_space_ && count(a) == count(rounded)) return std::nullopt;
    return host_matrix<double>();
  }

  any_host_matrix given_;
  paired_matrix a_;
  /// The caller's own.
  std::optional<host_matrix<double>> null_space_;
  solver_state single_;
};

}  // namespace

std::shared_ptr<automatic_solver> make_paired_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options) {
  return std::make_shared<paired_solver>(ctx, std::move(a), options);
}

}  // namespace clsolve::detail
