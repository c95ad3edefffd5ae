#include <clsolve/krylov.hpp>

#include "command/methods.hpp"
#include "problems/device_csr.hpp"

namespace clsolve::command {
namespace {

template <class T>
void substitute(attempt<T>& run, const csr_view<T>& a) {
  const sparse_triangular_solver<T> solver(run.ctx, chosen_triangle(a, run.options));
  if (!run.set_up(solver.status(), "the triangle is singular")) return;
  buffer<T> x(run.ctx, run.b);
  solver.apply(x);
  run.finish(x.read());
}

template <class T>
void iterate(attempt<T>& run, const csr_view<T>& a) {
  auto preconditioner = linear_operator<T>::identity(a.rows());
  if (run.options.preconditioner == "ilu0") {
    const ilu<T> factors(run.ctx, a);
    if (!run.set_up(factors.status(), "ILU0 failed", "; try --method lu, which pivots")) return;
    preconditioner = factors;
  }
  const buffer<T> b(run.ctx, run.b);
  buffer<T> x(run.ctx, a.rows());
  run.notes.setup_seconds += run.watch.lap();

  const auto show = [&](const solve_progress& now) {
    run.progress.show(
        fmt::format("iteration {}, residual {:.2e}", now.iteration, now.relative_residual));
    return true;
  };
  const solve_report report = bicgstab(run.ctx, a, preconditioner, b, x,
                                       {.relative_tolerance = run.options.tolerance,
                                        .max_iterations = run.options.max_iterations,
                                        .progress = show});
  run.notes.iterations = report.iterations();
  const bool on_its_way =
      report.outcome() == solve_outcome::iteration_limit && report.relative_residual() <= 1;
  if (!report.ok())
    run.notes.failure = fmt::format("BiCGStab failed: {}; {}try --method lu", report.message(),
                                    on_its_way ? "raise --max-iterations, or " : "");
  run.finish(x.read());
}

}  // namespace

template <class T>
void run_sparse(attempt<T>& run) {
  const problems::device_csr<T> a(run.ctx, run.a.is_dense() ? run.a.to_sparse() : run.a);
  (run.options.triangle.empty() ? iterate<T> : substitute<T>)(run, a.view);
}

template void run_sparse(attempt<float>&);
template void run_sparse(attempt<double>&);
template void run_sparse(attempt<std::complex<float>>&);
template void run_sparse(attempt<std::complex<double>>&);

}  // namespace clsolve::command
