#include "accuracy/certify.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "runtime/validation.hpp"
#include "solver/automatic_solver.hpp"
#include "solver/device_matrix.hpp"
#include "sparse/check_csr.hpp"

namespace clsolve::detail {
namespace {

void check_solve(const automatic_solver& solver, extent rows, extent cols,
                 const krylov_options& options) {
  const extent order = order_of(solver);
  require(rows == order, "the right-hand side has {} {}, but the matrix has {} rows", rows,
          cols == 1 ? "elements" : "rows", order);
  check_options(options);
}

template <class... Arguments>
std::vector<solver_report> timed_solve(automatic_solver& solver, const Arguments&... arguments) {
  const double before = solver.owner().compile_seconds();
  std::vector<solver_report> reports = solver.solve(arguments...);
  if (!reports.empty()) reports[0].set_compile_seconds(solver.owner().compile_seconds() - before);
  return reports;
}

std::shared_ptr<automatic_solver> solver_of(const context& ctx, any_host_matrix a,
                                            const solver_options& options, value_order order = {},
                                            std::optional<device_matrix> copy = std::nullopt) {
  const bool pairs =
      options.emulate_double && is_double(type_of(a)) && !ctx.device().supports_double();
  std::shared_ptr<automatic_solver> made =
      pairs ? make_paired_solver(ctx, std::move(a), options)
            : make_native_solver(ctx, std::move(a), options, std::move(copy));
  made->given_order = std::move(order);
  return made;
}

}  // namespace

std::shared_ptr<automatic_solver> make_solver(const context& ctx, any_host_matrix a,
                                              const solver_options& options) {
  return solver_of(ctx, std::move(a), options);
}

std::shared_ptr<automatic_solver> make_solver(const context& ctx, const any_arrays& a,
                                              const solver_options& options) {
  any_host_matrix made = matrix_of(a);
  value_order order(a, made);
  return solver_of(ctx, std::move(made), options, std::move(order));
}

std::shared_ptr<automatic_solver> make_solver(const context& ctx, const csr_ref& a,
                                              const solver_options& options) {
  auto [made, order] = read_matrix(ctx.executor(), a);
  std::optional<device_matrix> copy;
  if (order.is_identity() && a.entries > 0) copy.emplace(owned_csr::copy_of(ctx.executor(), a));
  return solver_of(ctx, std::move(made), options, std::move(order), std::move(copy));
}

std::shared_ptr<automatic_solver> make_solver(const context& ctx, const matrix_ref& a,
                                              const solver_options& options) {
  require_single(a, "a solver");
  check_input(ctx.executor(), a, "the matrix");
  device_matrix copy(ctx.executor(), a);
  any_host_matrix made = copy.read_dense(ctx.executor());
  return solver_of(ctx, std::move(made), options, {}, std::move(copy));
}

extent order_of(const automatic_solver& solver) { return order_of(solver.pattern()); }

const any_host_matrix& matrix_of(const automatic_solver& solver) { return solver.matrix(); }

void refresh(automatic_solver& solver, any_host_matrix a) {
  solver.refresh(values_in_pattern(solver.pattern(), std::move(a)));
}
void refresh_on_device(automatic_solver& solver, const csr_ref& a) { solver.refresh(a); }
void refresh_on_device(automatic_solver& solver, const matrix_ref& a) { solver.refresh(a); }

void refresh_values(automatic_solver& solver, const void* values, extent count) {
  solver.refresh(solver.given_order.stored(solver.pattern(), values, count));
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

std::vector<solver_report> solve_on_device(automatic_solver& solver, orientation way,
                                           const matrix_ref& b, const matrix_ref& x,
                                           const krylov_options& options) {
  check_solve(solver, b.rows, b.cols, options);
  require_size(x, b.rows, "the solution");
  require(x.cols == b.cols, "the solution has {} columns, but the right-hand side has {}", x.cols,
          b.cols);
  require_single(b, "a solver");
  require_single(x, "a solver");
  return timed_solve(solver, way, b, x, options);
}

std::vector<solver_report> solve_on_host(automatic_solver& solver, orientation way, const void* b,
                                         extent rows, extent cols, void* x,
                                         const krylov_options& options) {
  check_solve(solver, rows, cols, options);
  require(cols >= 0 && cols <= max_index, "there cannot be {} right-hand sides", cols);
  const auto* given = static_cast<const std::byte*>(non_null(b, rows * cols));
  const auto* wanted = static_cast<const std::byte*>(non_null(x, rows * cols));
  const extent bytes = rows * cols * size_of(type_of(solver.pattern()));
  if (!std::less()(given, wanted + bytes) || !std::less()(wanted, given + bytes))
    return timed_solve(solver, way, b, cols, x, options);
  const std::vector<std::byte> copy(given, given + bytes);
  return timed_solve(solver, way, copy.data(), cols, x, options);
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
