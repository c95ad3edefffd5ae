#include <clsolve/krylov.hpp>

#include "command/methods.hpp"
#include "problems/device_csr.hpp"
#include "problems/krylov_methods.hpp"

namespace clsolve::command {
namespace {

template <class T>
void substitute(attempt<T>& run, const csr_view<T>& a) {
  const sparse_triangular_solver<T> solver(run.ctx, chosen_triangle(a, run.options));
  if (!run.set_up(solver.status(), "the triangle is singular")) return;
  run.solve_in_place([&](const matrix_view<T>& x) { solver.apply(x); });
}

/// Nothing if it has a bad pivot.
template <class T>
std::optional<linear_operator<T>> make_preconditioner(attempt<T>& run, const csr_view<T>& a) {
  const auto if_usable = [&](const sparse_factors<T>& m, std::string_view what,
                             std::string_view advice) {
    return run.set_up(m.status(), what, advice) ? std::optional(linear_operator<T>(m))
                                                : std::nullopt;
  };
  const std::string& name = run.options.preconditioner;
  if (name == "none") return linear_operator<T>::identity(a.rows());
  constexpr std::string_view advice = "; try --method auto, which permutes the rows";
  if (name == "jacobi") return if_usable(jacobi<T>(run.ctx, a), "Jacobi failed", advice);
  const int fill = run.options.fill.value_or(0);
  if (name == "ilu0")
    return if_usable(ilu<T>(run.ctx, a, {.fill = fill}), fmt::format("ILU{} failed", fill), advice);
  const ic<T> m(run.ctx, a, {.fill = fill});
  run.notes.shift = m.shift();
  return if_usable(m, "IC failed, so the matrix is not positive definite", "; try --method auto");
}

std::string failure_of(const solve_report& report, std::string_view method) {
  if (report.ok()) return {};
  const bool on_its_way =
      report.outcome() == solve_outcome::iteration_limit && report.relative_residual() <= 1;
  return fmt::format("{} failed: {}; {}try --method auto", method, report.message(),
                     on_its_way ? "raise --max-iterations, or " : "");
}

template <class T>
void iterate(attempt<T>& run, const csr_view<T>& a) {
  const auto m = make_preconditioner(run, a);
  if (!m) return;
  std::pair<const char*, problems::krylov_function<T>> method{"BiCGStab", bicgstab<T>};
  if (run.options.method == "cg") method = {"CG", cg<T>};
  if (run.options.method == "gmres") method = {"GMRES", gmres<T>};

  const columns<T>& guess = run.system.initial_guess;
  for (std::size_t j = 0; j < run.system.b.size(); ++j) {
    column_notes& notes = run.notes.columns[j];
    buffer<T> x = guess.empty() ? buffer<T>(run.ctx, a.rows()) : buffer<T>(run.ctx, guess[j]);
    const solve_report report = method.second(run.ctx, a, *m, buffer<T>(run.ctx, run.system.b[j]),
                                              x, run.iteration_options(notes));
    notes.iterations = report.iterations();
    notes.failure = failure_of(report, method.first);
    run.x.push_back(x.read());
  }
}

}  // namespace

template <class T>
void run_sparse(attempt<T>& run) {
  const host_matrix<T>& given = run.system.a;
  const auto a = given.is_dense() ? problems::device_csr<T>(run.ctx, given.to_sparse())
                                  : problems::device_csr<T>(run.ctx, given);
  if (run.options.triangle.empty()) return iterate<T>(run, a.view);
  substitute<T>(run, a.view);
}

template void run_sparse(attempt<float>&);
template void run_sparse(attempt<double>&);
template void run_sparse(attempt<std::complex<float>>&);
template void run_sparse(attempt<std::complex<double>>&);

}  // namespace clsolve::command
