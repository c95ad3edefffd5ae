#include <clsolve/clsolve.hpp>

#include "command/methods.hpp"
#include "problems/residual.hpp"

namespace clsolve::command {
namespace {

/// Overwrites a right-hand side with its solution.
template <class T>
using solver = std::function<void(buffer<T>&)>;

template <class T>
std::vector<T> solved(const context& ctx, const solver<T>& solve, const std::vector<T>& b) {
  buffer<T> x(ctx, b);
  solve(x);
  return x.read();
}

/// Takes x as the solution. While the residual misses the tolerance and keeps falling, solves for
/// the error too, which repairs what pivot growth spoils.
template <class T>
void refine(attempt<T>& run, std::vector<T> x, const solver<T>& solve) {
  const auto residual_of = [&](const std::vector<T>& trial) {
    return problems::difference(run.b, problems::product(run.a, trial));
  };
  run.finish(x);

  const long double target = run.options.tolerance.value_or(0) * problems::two_norm(run.b);
  for (auto residual = residual_of(x); problems::two_norm(residual) > target;) {
    const std::vector<T> correction = solved(run.ctx, solve, convert<T>(residual));
    std::ranges::transform(x, correction, x.begin(), std::plus());
    const long double before = problems::two_norm(std::exchange(residual, residual_of(x)));
    const bool halved = problems::two_norm(residual) < before / 2;
    if (!halved) return;
    ++run.notes.iterations;
    run.finish(x);
  }
}

template <class T>
void solve_and_refine(attempt<T>& run, const solver<T>& solve) {
  refine(run, solved(run.ctx, solve, run.b), solve);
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
  solve_and_refine<T>(run, [&](buffer<T>& x) { lu_solve(run.ctx, a, swaps, x); });
}

template <class T>
void cholesky(attempt<T>& run, const triangular_view<T>& a) {
  const double norm = hermitian_one_norm(run.ctx, a);
  const pivot_status status = cholesky_factor(run.ctx, a);
  if (status.ok() && std::isfinite(norm))
    run.notes.reciprocal_condition = cholesky_reciprocal_condition(run.ctx, a, norm);
  if (!run.set_up(status, "the matrix is not positive definite", "; try --method lu")) return;
  solve_and_refine<T>(run, [&](buffer<T>& x) { cholesky_solve(run.ctx, a, x); });
}

template <class T>
void mixed(attempt<T>& run, const matrix_view<T>& a) {
  if constexpr (std::is_same_v<decltype(std::abs(T())), double>) {
    run.notes.setup_seconds += run.watch.lap();
    buffer<T> x(run.ctx, a.rows());
    const mixed_report report =
        mixed_solve(run.ctx, a, buffer<T>(run.ctx, run.b), x, {.estimate_condition = true});
    run.notes.solve_seconds = run.watch.lap();
    run.notes.iterations = report.refinements();
    if (std::isfinite(one_norm(run.ctx, a)))
      run.notes.reciprocal_condition = report.reciprocal_condition();
    run.notes.fallback =
        std::array{"none", "out_of_range", "bad_pivot", "stalled", "ill_conditioned"}.at(
            static_cast<std::size_t>(report.fallback()));
    if (!run.set_up(report.status(), lu_failure(report.status()))) return;
    refine<T>(run, x.read(), [&](buffer<T>& b) {
      (void)mixed_solve(run.ctx, a, b, x);
      copy(run.ctx, x.view(), b);
    });
  }
}

template <class T>
void substitute(attempt<T>& run, const triangular_view<T>& a) {
  if (!run.set_up(check_diagonal(run.ctx, a), "the triangle is singular")) return;
  buffer<T> x(run.ctx, run.b);
  triangular_solve(run.ctx, a, x);
  run.finish(x.read());
}

}  // namespace

template <class T>
void run_dense(attempt<T>& run) {
  const std::int64_t n = run.a.rows();
  const double bytes = static_cast<double>(n) * static_cast<double>(n) * sizeof(T);
  if (!run.a.is_dense() && 2 * bytes > static_cast<double>(run.ctx.device().memory()))
    refuse("--method {0} would store all {1} by {1} entries, {2:.0f} GB; use --method bicgstab",
           run.options.method, n, bytes / 1e9);
  buffer<T> values = run.a.is_dense() ? buffer<T>(run.ctx, run.a.values())
                                      : buffer<T>(run.ctx, run.a.to_dense().values());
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
