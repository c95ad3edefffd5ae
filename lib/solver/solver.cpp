#include "core/entries.hpp"
#include "core/fail.hpp"
#include "krylov/restarts.hpp"
#include "runtime/validation.hpp"
#include "solver/automatic_solver.hpp"
#include "solver/device_matrix.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

void check_solve(const automatic_solver& solver, extent rows, extent cols,
                 const krylov_options& options) {
  require(rows == solver.order(), "the right-hand side has {} {}, but the matrix has {} rows", rows,
          cols == 1 ? "elements" : "rows", solver.order());
  check_options(options);
}

}  // namespace

std::shared_ptr<automatic_solver> make_solver(const context& ctx, any_host_matrix a,
                                              const solver_options& options) {
  const bool pairs =
      options.emulate_double && is_double(type_of(a)) && !ctx.device().supports_double();
  return (pairs ? make_paired_solver : make_native_solver)(ctx, std::move(a), options);
}

std::shared_ptr<automatic_solver> make_solver(const context& ctx, const any_arrays& a,
                                              const solver_options& options) {
  any_host_matrix made = matrix_of(a);
  value_order order(a, made);
  std::shared_ptr<automatic_solver> solver = make_solver(ctx, std::move(made), options);
  solver->given_order = std::move(order);
  return solver;
}

std::shared_ptr<automatic_solver> make_solver(const context& ctx, const csr_ref& a,
                                              const solver_options& options) {
  executor& exec = ctx.executor();
  any_host_matrix made = read_matrix(exec, a);
  value_order order;
  if (a.entries > 0) {
    const auto offsets = read_indices<std::int32_t>(exec, a.offsets);
    const auto columns = read_indices<std::int32_t>(exec, a.columns);
    // Only the pattern is read.
    order = value_order({{a.rows, a.cols, a.entries, offsets.data(), columns.data(), columns.data(),
                          layout::row_major, given_entries::all, a.base},
                         a.values.type,
                         element_type::int32},
                        made);
  }
  std::shared_ptr<automatic_solver> solver = make_solver(ctx, std::move(made), options);
  solver->given_order = std::move(order);
  return solver;
}

extent order_of(const automatic_solver& solver) { return solver.order(); }

void refresh(automatic_solver& solver, any_host_matrix a) { solver.refresh(std::move(a)); }
void refresh_on_device(automatic_solver& solver, const csr_ref& a) { solver.refresh(a); }

void refresh_values(automatic_solver& solver, const void* values, extent count) {
  solver.refresh_values(values, count);
}
void refresh_values(automatic_solver& solver, const matrix_ref& values) {
  solver.refresh_values(values);
}

void require_guess(std::size_t size, std::size_t wanted) {
  require(size == wanted, "the initial guess has {} elements, but the right-hand side has {}", size,
          wanted);
}

void require_guess(extent rows, extent cols, extent wanted_rows, extent wanted_cols) {
  require(rows == wanted_rows && cols == wanted_cols,
          "the initial guess is {} by {}, but the right-hand side is {} by {}", rows, cols,
          wanted_rows, wanted_cols);
}

std::vector<solver_report> solve_on_device(automatic_solver& solver, const matrix_ref& b,
                                           const matrix_ref& x, const krylov_options& options) {
  check_solve(solver, b.rows, b.cols, options);
  require_size(x, b.rows, "the solution");
  require(x.cols == b.cols, "the solution has {} columns, but the right-hand side has {}", x.cols,
          b.cols);
  require_single(b, "a solver");
  require_single(x, "a solver");
  return solver.solve(b, x, options);
}

std::vector<solver_report> solve_on_host(automatic_solver& solver, const void* b, extent rows,
                                         extent cols, void* x, const krylov_options& options) {
  check_solve(solver, rows, cols, options);
  return solver.solve(b, cols, x, options);
}

void require_finite_column(const std::vector<double>& sizes, std::string_view name,
                           std::optional<extent> column, index_base numbering) {
  const auto bad = std::ranges::find_if_not(sizes, [](double size) { return std::isfinite(size); });
  const extent first = first_index(numbering);
  require(bad == sizes.end(), "{} is NaN or infinite in row {}{}", name,
          bad - sizes.begin() + first, column ? fmt::format(" of column {}", *column + first) : "");
}

solver_report cancelled_report() {
  return {{.outcome = solve_outcome::cancelled, .relative_residual = HUGE_VAL}, {}, std::nullopt};
}

}  // namespace clsolve::detail
