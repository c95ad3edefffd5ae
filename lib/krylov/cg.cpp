#include "krylov/steps.hpp"

#include <cmath>

namespace clsolve::detail {

/// Hestenes and Stiefel's conjugate gradients. The steps are in cg.cl.
cycle_end run_cg(const cycle& c) {
  enum sum { r_z, p_q };
  const fused_steps step(c, family::cg, 3, 3);
  const preconditioned solve(c);
  const work_vector p = c.new_vector();
  const work_vector q = c.new_vector();
  assign(c.ctx.executor(), solve(c.r).ref(), p.ref());
  step("inner_product", int{r_z}, c.r, p);

  for (;;) {
    c.a.apply(c.ctx, p.ref(), q.ref());
    step("inner_product", int{p_q}, p, q);
    step("advance", p, q, c.d, c.r);

    const work_vector& z = solve(c.r);
    step("inner_product", int{r_z}, c.r, z);
    step("turn", z, p);

    const std::vector<double> scalars = step.read(2);
    const double alpha = scalars[1];
    if (!c.proceed(std::sqrt(scalars[0]))) return cycle_end::stopped;
    if (alpha == 0) return cycle_end::breakdown;
  }
}

}  // namespace clsolve::detail
