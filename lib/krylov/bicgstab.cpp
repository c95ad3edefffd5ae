#include "krylov/steps.hpp"

#include <cmath>

namespace clsolve::detail {

/// Van der Vorst's BiCGStab, preconditioned on the right. The steps are in bicgstab.cl.
cycle_end run_bicgstab(const cycle& c) {
  enum sum { shadow_r, shadow_v };
  executor& exec = c.ctx.executor();
  const fused_steps step(c, family::bicgstab, 5, 5);
  const preconditioned first_solve(c);
  const preconditioned second_solve(c);
  const work_vector shadow = c.new_vector();
  const work_vector p = c.new_vector();
  const work_vector v = c.new_vector();
  const work_vector t = c.new_vector();
  if (c.after_breakdown) {
    fill_with_noise(exec, shadow);
  } else {
    assign(exec, c.r.ref(), shadow.ref());
  }
  assign(exec, c.r.ref(), p.ref());
  step("inner_product", int{shadow_r}, shadow, c.r);

  for (const double epsilon = epsilon_of(c.r.ref().type);;) {
    const work_vector& y = first_solve(p);
    c.a.apply(c.ctx, y.ref(), v.ref());
    step("inner_product", int{shadow_v}, shadow, v);
    step("half_step", v, c.r);

    const work_vector& z = second_solve(c.r);
    c.a.apply(c.ctx, z.ref(), t.ref());
    step("fit", t, c.r);
    step("full_step", y, z, t, shadow, c.d, c.r);
    step("turn", c.r, v, p);

    const std::vector<double> scalars = step.read(3);
    const double residual = std::sqrt(scalars[0]);
    const double rho = scalars[1];
    const double omega = scalars[2];
    if (!c.proceed(residual)) return cycle_end::stopped;
    if (omega == 0 || rho <= epsilon * epsilon * residual) return cycle_end::breakdown;
  }
}

}  // namespace clsolve::detail
