#include "krylov/steps.hpp"

#include <cmath>

namespace clsolve::detail {

/// Hestenes and Stiefel's conjugate gradients. The steps are in cg.cl.
cycle_end run_cg(const cycle& c) {
  const fused_steps run(c, families::cg, cg_scalar::count, cg_sum::count);
  const preconditioned solve(c);
  const work_vector p = c.new_vector();
  const work_vector q = c.new_vector();
  assign(c.exec, solve(c.r).ref(), p.ref());
  run.dot(cg_sum::r_z, c.r, p);

  for (;;) {
    c.a.apply(c.exec, p.ref(), q.ref());
    run.dot(cg_sum::p_q, p, q);
    run.step("update_solution", p, q, c.d, c.r);

    const work_vector& z = solve(c.r);
    run.dot(cg_sum::r_z, c.r, z);
    run.step("update_direction", z, p);

    const std::vector<double> scalars = run.read(cg_scalar::on_host);
    if (!c.proceed(std::sqrt(scalars[cg_scalar::squared_residual]))) return cycle_end::stopped;
    if (scalars[cg_scalar::alpha] == 0) return cycle_end::breakdown;
  }
}

}  // namespace clsolve::detail
