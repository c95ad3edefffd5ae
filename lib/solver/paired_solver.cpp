#include "core/fail.hpp"
#include "solver/automatic_solver.hpp"
#include "solver/memory.hpp"
#include "solver/null_vectors.hpp"
#include "solver/paired_refinement.hpp"

namespace clsolve::detail {
namespace {

/// Columns that stand for unknowns are scaled as those are.
host_matrix<double> in_units_of(const paired_matrix& a, const host_matrix<double>& columns) {
  std::vector<double> values;
  columns.to_dense().for_each([&](extent i, extent /*j*/, double value) {
    values.push_back(value / a.column_scales()[i]);
  });
  return host_matrix<double>::dense(columns.rows(), columns.cols(), std::move(values));
}

class paired_solver final : public automatic_solver {
 public:
  paired_solver(const context& ctx, any_host_matrix a, const solver_options& options)
      : given_(std::move(a)),
        a_(ctx.executor(), given_, inspect(given_, options.numbering).hermitian),
        null_space_(options.null_space),
        estimates_(options.estimate_error),
        single_(single_state(ctx, options)) {
    single_.only_corrects = true;
    for (device_array* vector : {&single_.b, &single_.best, &single_.x})
      *vector = {ctx.executor(), single_.matrix.type(), order()};
  }

  extent order() const override { return order_of(given_); }

  void refresh(any_host_matrix a) override {
    paired_matrix pairs(single_.ctx.executor(), a, inspect(a, single_.options.numbering).hermitian);
    any_host_matrix rounded = pairs.take_rounded();
    std::optional<host_matrix<double>> null =
        null_space_in_single(a, rounded, pairs, single_.options.numbering);
    std::swap(null, single_.options.null_space);
    try {
      take_new_values(single_, std::move(rounded));
    } catch (...) {
      single_.options.null_space = std::move(null);
      throw;
    }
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
        reports.push_back(goes_on ? solve_in_pairs({single_, a_, type, estimates_}, b_at(j),
                                                   x_at(j), options, {j, 3 * (cols - j)})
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

  solver_state single_state(const context& ctx, solver_options options) {
    any_host_matrix rounded = a_.take_rounded();
    options.estimate_error = false;
    if (options.memory_limit)
      options.memory_limit = spend(*options.memory_limit, a_.bytes(), "the matrix as pairs");
    options.null_space = null_space_in_single(given_, rounded, a_, options.numbering);
    std::optional<host_matrix<double>>& modes = options.multigrid.near_null;
    if (modes && modes->rows() == order()) modes = in_units_of(a_, *modes);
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
      return floating_parts(m, false).orthonormal.rows();
    };
    if (!null_space_ && count(a) == count(rounded)) return std::nullopt;
    return host_matrix<double>();
  }

  any_host_matrix given_;
  paired_matrix a_;
  /// These two are of the caller's options.
  std::optional<host_matrix<double>> null_space_;
  bool estimates_;
  solver_state single_;
};

}  // namespace

std::shared_ptr<automatic_solver> make_paired_solver(const context& ctx, any_host_matrix a,
                                                     const solver_options& options) {
  return std::make_shared<paired_solver>(ctx, std::move(a), options);
}

}  // namespace clsolve::detail
