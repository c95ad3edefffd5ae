// The automatic solver and sparse least squares.

#include <clsolve/sparse_least_squares.hpp>

#include "adapters/c/boundary.hpp"

#include <algorithm>

struct clsolve_solver {
  clsolve::adapters::for_any_scalar<clsolve::solver> solver;
  /// For a solve that has no options of its own.
  clsolve::krylov_options defaults;
  clsolve::operation operation;
  std::vector<clsolve::solver_report> reports = {};
};

namespace clsolve::adapters {
namespace {

/// Keeps the reports that `solve(solver, options)` returns, and throws the worst column's fault.
template <class Solve>
int solved(clsolve_solver* handle, const clsolve_options* options, const Solve& solve) {
  return guarded([&] {
    non_null(handle, "the solver")->reports.clear();
    const krylov_options& given = options != nullptr ? options->values.solve : handle->defaults;
    const operation op = options != nullptr ? options->values.operation : handle->operation;
    handle->reports =
        std::visit([&](const auto& s) { return solve(oriented(s, op), given); }, handle->solver);
    for (const bool takes_doubts : {false, true})
      for (const solver_report& report : handle->reports)
        if (!report.ok() && (takes_doubts || report.outcome() != solve_outcome::ill_conditioned))
          throw error(detail::code_for(report.outcome()), report.message());
  });
}

}  // namespace
}  // namespace clsolve::adapters

using namespace clsolve;
using namespace clsolve::adapters;

int clsolve_solver_create(const clsolve_context* context, const clsolve_matrix* matrix,
                          const clsolve_options* options, clsolve_solver** solver) {
  const auto make = [&]<class T>(const host_matrix<T>& a) {
    const named_options& given = settings_of(options);
    return clsolve_solver{
        clsolve::solver<T>(non_null(context, "the context")->ctx, a, given.for_solver()),
        given.solve, given.operation};
  };
  return created(solver, [&] { return std::visit(make, non_null(matrix, "the matrix")->a); });
}

void clsolve_solver_destroy(clsolve_solver* solver) { delete solver; }

int clsolve_solver_refresh(clsolve_solver* solver, const clsolve_matrix* matrix) {
  const auto refresh = [&]<class T>(clsolve::solver<T>& s) {
    s.refresh(of_same_type<T>(non_null(matrix, "the matrix")->a));
  };
  return guarded([&] { std::visit(refresh, non_null(solver, "the solver")->solver); });
}

int clsolve_solver_solve(clsolve_solver* solver, const clsolve_options* options, int64_t rows,
                         int64_t cols, const void* b, void* x) {
  return solved(solver, options, [&]<class T>(clsolve::solver<T> s, const krylov_options& given) {
    check_arrays(s.size(), rows, cols, b, x);
    return s.solve_columns(static_cast<const T*>(b), static_cast<T*>(x), rows, cols, given);
  });
}

int clsolve_solver_solve_buffers(clsolve_solver* solver, const clsolve_options* options, int layout,
                                 size_t cols, clsolve_cl_mem b, size_t b_offset, size_t b_ld,
                                 clsolve_cl_mem x, size_t x_offset, size_t x_ld) {
  return solved(solver, options, [&]<class T>(clsolve::solver<T> s, const krylov_options& given) {
    const auto rows = static_cast<size_t>(s.size());
    return s.solve_columns(operand{b, b_offset, b_ld}.matrix<const T>(layout, rows, cols),
                           operand{x, x_offset, x_ld}.matrix<T>(layout, rows, cols), given);
  });
}

int clsolve_solver_figure(const clsolve_solver* solver, int64_t column, const char* name,
                          double* value) {
  return guarded([&] {
    const std::vector<solver_report>& reports = non_null(solver, "the solver")->reports;
    if (column < 0 || column >= std::ssize(reports))
      refuse("there is no column {}, since the last solve had {}", column, reports.size());
    *non_null(value, "the place for the figure") =
        figure_of(reports.begin()[column], non_null(name, "the name"));
  });
}

int clsolve_least_squares(const clsolve_context* context, const clsolve_matrix* matrix,
                          int64_t b_rows, int64_t x_rows, int64_t cols, const void* b, void* x,
                          int64_t* rank, double* residual_norms, int* used_qr) {
  const auto fit = [&]<class T>(const host_matrix<T>& a) {
    const clsolve::context& ctx = non_null(context, "the context")->ctx;
    if (b_rows != a.rows() || x_rows != a.cols() || cols < 0 ||
        cols > std::numeric_limits<std::int32_t>::max())
      refuse("A is {} by {}, so B, which is {} by {}, and X, which is {} by {}, do not fit it",
             a.rows(), a.cols(), b_rows, cols, x_rows, cols);
    if (b_rows * cols > 0) non_null(b, "the right-hand side");
    if (x_rows * cols > 0) non_null(x, "the solution");
    const buffer<T> given(ctx, static_cast<const T*>(b), b_rows * cols);
    buffer<T> result(ctx, x_rows * cols);
    const least_squares_report report =
        sparse_least_squares(ctx, a, given.matrix(b_rows, cols, layout::column_major),
                             result.matrix(x_rows, cols, layout::column_major));
    if (report.outcome() != solve_outcome::ill_conditioned) report.require_ok();
    result.read(static_cast<T*>(x), x_rows * cols);
    if (rank != nullptr) *rank = report.rank();
    if (residual_norms != nullptr) std::ranges::copy(report.residual_norms(), residual_norms);
    if (used_qr != nullptr) *used_qr = report.used_qr() ? 1 : 0;
    report.require_ok();
  };
  return guarded([&] { std::visit(fit, non_null(matrix, "the matrix")->a); });
}
