#include <clsolve/clsolve.hpp>

#include "command/methods.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

/// Overwrites right-hand sides with their solutions.
template <class T>
using dense_solve = std::function<void(const matrix_view<T>&)>;

/// While a residual misses the tolerance and keeps falling, solves for the error too, which repairs
/// what pivot growth spoils.
template <class T>
void refine(attempt<T>& run, const dense_solve<T>& solve) {
  for (std::size_t j = 0; j < run.x.size(); ++j) {
    const std::vector<T>& b = run.system.b[j];
    const long double target = run.options.tolerance.value_or(0) * problems::two_norm(b);
    auto residual = problems::difference(b, problems::product(run.system.a, run.x[j]));
    for (long double size = problems::two_norm(residual); size > target;) {
      buffer<T> correction(run.ctx, convert<T>(residual));
      solve(correction);
      std::vector<T> trial = correction.read();
      std::ranges::transform(trial, run.x[j], trial.begin(), std::plus());
      residual = problems::difference(b, problems::product(run.system.a, trial));
      const long double before = std::exchange(size, problems::two_norm(residual));
      if (std::isnan(size) || size >= before / 2) break;
      run.x[j] = std::move(trial);
      ++run.notes.columns[j].iterations;
    }
  }
}

template <class T>
void solve_and_refine(attempt<T>& run, const dense_solve<T>& solve) {
  run.solve_in_place(solve);
  refine(run, solve);
}

const char* lu_failure(const pivot_status& status) {
  return status.fault() == pivot_fault::zero_pivot ? "the matrix is singular" : "LU overflowed";
}

template <class T>
void lu(attempt<T>& run, const matrix_view<T>& a) {
  buffer<std::int32_t> swaps(run.ctx, a.rows());
  const double norm = one_norm(run.ctx, a);
  const pivot_status status = lu_factor(run.ctx, a, swaps);
  if (status.ok() && std::isfinite(norm))
    run.notes.reciprocal_condition = lu_reciprocal_condition(run.ctx, a, norm);
  if (!run.set_up(status, lu_failure(status))) return;
  solve_and_refine<T>(run, [&](const matrix_view<T>& x) { lu_solve(run.ctx, a, swaps, x); });
}

template <class T>
void cholesky(attempt<T>& run, const triangular_view<T>& a) {
  const double norm = hermitian_one_norm(run.ctx, a);
  const pivot_status status = cholesky_factor(run.ctx, a);
  if (status.ok() && std::isfinite(norm))
    run.notes.reciprocal_condition = cholesky_reciprocal_condition(run.ctx, a, norm);
  if (!run.set_up(status, "the matrix is not positive definite", "; try --method lu")) return;
  solve_and_refine<T>(run, [&](const matrix_view<T>& x) { cholesky_solve(run.ctx, a, x); });
}

template <class T>
void mixed(attempt<T>& run, const matrix_view<T>& a) {
  if constexpr (std::is_same_v<decltype(std::abs(T())), double>) {
    run.notes.setup_seconds += run.watch.lap();
    buffer<T> b(run.ctx, joined(run.system.b));
    buffer<T> x(run.ctx, b.size());
    const mixed_report report = mixed_solve(
        run.ctx, a, b.matrix(a.rows(), run.count(), layout::column_major),
        x.matrix(a.rows(), run.count(), layout::column_major), {.estimate_condition = true});
    run.notes.solve_seconds = run.watch.lap();
    for (column_notes& column : run.notes.columns) column.iterations = report.refinements();
    if (std::isfinite(one_norm(run.ctx, a)))
      run.notes.reciprocal_condition = report.reciprocal_condition();
    run.notes.fallback =
        std::array{"none", "out_of_range", "bad_pivot", "stalled", "ill_conditioned"}.at(
            static_cast<std::size_t>(report.fallback()));
    if (!run.set_up(report.status(), lu_failure(report.status()))) return;
    run.x = split(x.read(), run.count());
    refine<T>(run, [&](const matrix_view<T>& residual) {
      const vector_view<T> error = x.view().segment(0, a.rows());
      (void)mixed_solve(run.ctx, a, residual, error);
      copy(run.ctx, error, residual);
    });
  }
}

template <class T>
void substitute(attempt<T>& run, const triangular_view<T>& a) {
  if (!run.set_up(check_diagonal(run.ctx, a), "the triangle is singular")) return;
  run.solve_in_place([&](const matrix_view<T>& x) { triangular_solve(run.ctx, a, x); });
}

}  // namespace

template <class T>
void run_dense(attempt<T>& run) {
  const std::int64_t n = run.system.a.rows();
  const double bytes = static_cast<double>(n) * static_cast<double>(n) * sizeof(T);
  if (!run.system.a.is_dense() && 2 * bytes > static_cast<double>(run.ctx.device().memory()))
    refuse("--method {0} would store all {1} by {1} entries, {2:.0f} GB; use --method auto",
           run.options.method, n, bytes / 1e9);
  buffer<T> values = run.system.a.is_dense() ? buffer<T>(run.ctx, run.system.a.values())
                                             : buffer<T>(run.ctx, run.system.a.to_dense().values());
  const matrix_view<T> a = values.matrix(n, n, layout::column_major);
  if (run.options.method == "lu") return lu(run, a);
  if (run.options.method == "cholesky") return cholesky(run, a.lower());
  if (run.options.method == "mixed") return mixed(run, a);
  substitute(run, chosen_triangle(a, run.options));
}

template void run_dense(attempt<float>&);
template void run_dense(attempt<double>&);
template void run_dense(attempt<std::complex<float>>&);
template void run_dense(attempt<std::complex<double>>&);

}  // namespace clsolve::command
