#include "core/fail.hpp"
#include "krylov/refinement.hpp"
#include "runtime/validation.hpp"

namespace clsolve::detail {
namespace {

/// The triangle of GMRES's least-squares problem then takes up to 800 MB.
constexpr extent longest_restart = 10000;

void check_problem(const executor& exec, const operator_ref& a, const operator_ref& m,
                   const matrix_ref& b, const matrix_ref& x, const krylov_options& options) {
  require(a->rows() == a->cols(), "the matrix is {} by {}, but a solve needs a square one",
          a->rows(), a->cols());
  require(m->rows() == a->rows() && m->cols() == a->rows(),
          "the matrix is {0} by {0}, but the preconditioner is {1} by {2}", a->rows(), m->rows(),
          m->cols());
  for (const operator_ref& op : {a, m})
    require(!op->owner() || op->owner().get() == &exec,
            "the factors belong to another context; solve with the one that made them");
  require_size(b, a->rows(), "the right-hand side");
  require_size(x, a->rows(), "the solution");
  check_input(exec, b, "the right-hand side");
  check_output(exec, x, "the solution");
  require_distinct(b, x, "the right-hand side and the solution");
  check_options(options);
}

solve_summary solve_checked(krylov_method method, const krylov_problem& p,
                            const krylov_options& options) {
  if (!options.componentwise.value_or(false))
    return run_with_restarts(method, p, options, work_vector(p.exec, p.x.type, p.x.rows));
  refinement_end end = solve_and_refine(method, p, options, {});
  end.summary.outcome = verdict(end.found, end.tolerance, p.x.type, end.summary.outcome);
  return end.summary;
}

}  // namespace

void check_options(const krylov_options& options) {
  require(options.relative_tolerance.value_or(0) >= 0 && options.absolute_tolerance >= 0,
          "a tolerance cannot be negative or NaN");
  require(options.max_iterations.value_or(0) >= 0, "the iteration limit cannot be negative");
  require(options.restart >= 1 && options.restart <= longest_restart,
          "the restart length is {}; it must be from 1 to {}", options.restart, longest_restart);
}

solve_report krylov_solve(krylov_method method, const context& ctx, const operator_ref& a,
                          const operator_ref& m, const matrix_ref& b, const matrix_ref& x,
                          const krylov_options& options) {
  check_problem(ctx.executor(), a, m, b, x, options);
  if (x.empty()) return solve_report({});
  const solve_report report(solve_checked(method, {ctx.executor(), a, m, b, x}, options));
  ctx.executor().save_programs();
  return report;
}

}  // namespace clsolve::detail
