#include "solver/solver.hpp"

#include "blas/reductions.hpp"
#include "core/fail.hpp"
#include "krylov/restarts.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

void prepare_vectors(automatic_solver& s, extent given, const krylov_options& options) {
  const extent n = s.matrix.facts().size;
  require(given == n, "the right-hand side has {} elements, but the matrix has {} rows", given, n);
  check_options(options);
  for (device_array* vector : {&s.b, &s.best, &s.x})
    if (vector->ref().rows != n) *vector = {s.ctx.executor(), s.matrix.type(), n};
}

void require_finite(const automatic_solver& s, const device_array& vector, std::string_view name) {
  executor& exec = s.ctx.executor();
  if (std::isfinite(nrm2(exec, vector.ref()))) return;
  const std::vector<double> sizes = download_moduli(exec, vector.ref());
  const auto bad = std::ranges::find_if_not(sizes, [](double size) { return std::isfinite(size); });
  require(bad != sizes.end(), "{} is so large that its norm overflows", name);
  fail(error_code::invalid_argument, "{} is NaN or infinite in row {}", name,
       bad - sizes.begin() + first_index(s.options.numbering));
}

solver_report checked_climb(automatic_solver& s, const krylov_options& options) {
  if (s.matrix.facts().size == 0) return {{}, {}, std::nullopt};
  require_finite(s, s.b, "the right-hand side");
  if (options.use_initial_guess) require_finite(s, s.best, "the initial guess");
  s.matrix.restore_device_values();
  try {
    return climb(s, options);
  } catch (...) {
    s.current.reset();
    throw;
  }
}

/// For a matrix that has just got new values.
void keep_step_if_it_suits(automatic_solver& solver, const matrix_facts& before) {
  const matrix_facts& now = solver.matrix.facts();
  std::optional<active_step> kept = std::exchange(solver.current, std::nullopt);
  const bool lost_structure = (before.hermitian && !now.hermitian) ||
                              (before.symmetric && !now.symmetric && !before.hermitian) ||
                              (before.lower_triangular && !now.lower_triangular) ||
                              (before.upper_triangular && !now.upper_triangular);
  // Sparse factors of a dense matrix have the pattern of its old zeros.
  if (!kept || lost_structure || (solver.matrix.is_dense() && !is_dense(kept->step.method))) return;
  // Factoring can fail, so it is left to the next solve, which has other steps to fall back on.
  kept->stale = true;
  kept->patient = false;
  solver.current = std::move(kept);
}

}  // namespace

std::shared_ptr<automatic_solver> make_solver(const context& ctx, any_host_matrix a,
                                              const solver_options& options) {
  return std::make_shared<automatic_solver>(ctx, std::move(a), options);
}

extent order_of(const automatic_solver& solver) { return solver.matrix.facts().size; }

void refresh(automatic_solver& solver, any_host_matrix a) {
  const matrix_facts before = solver.matrix.facts();
  solver.matrix.refresh(std::move(a), solver.options);
  keep_step_if_it_suits(solver, before);
}

void refresh_on_device(automatic_solver& solver, const csr_ref& a) {
  const matrix_facts before = solver.matrix.facts();
  if (!solver.matrix.refresh_on_device(a, solver.options))
    return refresh(solver, read_matrix(solver.ctx.executor(), a));
  keep_step_if_it_suits(solver, before);
  solver.ctx.finish();
}

void require_guess(std::size_t size, std::size_t wanted) {
  require(size == wanted, "the initial guess has {} elements, but the right-hand side has {}", size,
          wanted);
}

solver_report solve_on_device(automatic_solver& solver, const matrix_ref& b, const matrix_ref& x,
                              const krylov_options& options) {
  executor& exec = solver.ctx.executor();
  prepare_vectors(solver, b.rows, options);
  require_size(x, b.rows, "the solution");
  check_input(exec, b, "the right-hand side");
  check_output(exec, x, "the solution");
  assign(exec, b, solver.b.ref());
  if (options.use_initial_guess) assign(exec, x, solver.best.ref());
  solver_report report = checked_climb(solver, options);
  assign(exec, solver.best.ref(), x);
  solver.ctx.finish();
  return report;
}

solver_report solve_on_host(automatic_solver& solver, const void* b, std::size_t size, void* x,
                            const krylov_options& options) {
  const executor& exec = solver.ctx.executor();
  prepare_vectors(solver, static_cast<extent>(size), options);
  upload(exec, b, solver.b.ref());
  if (options.use_initial_guess) upload(exec, x, solver.best.ref());
  solver_report report = checked_climb(solver, options);
  download(exec, solver.best.ref(), x);
  exec.save_programs();
  return report;
}

}  // namespace clsolve::detail
