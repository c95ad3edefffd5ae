#include "krylov/steps.hpp"

#include <cmath>

namespace clsolve::detail {

/// Van der Vorst's BiCGStab, preconditioned on the right. The steps are in bicgstab.cl.
cycle_end run_bicgstab(const cycle& c) {
  executor& exec = c.exec;
  const fused_steps run(c, families::bicgstab, bicgstab_scalar::count, bicgstab_sum::count);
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
  run.dot(bicgstab_sum::shadow_r, shadow, c.r);

  for (const double epsilon = epsilon_of(c.r.ref().type);;) {
    const work_vector& y = first_solve(p);
    c.a.apply(c.exec, y.ref(), v.ref());
    run.dot(bicgstab_sum::shadow_v, shadow, v);
    run.step("half_step", v, c.r);

    const work_vector& z = second_solve(c.r);
    c.a.apply(c.exec, z.ref(), t.ref());
    run.step("omega_dots", t, c.r);
    run.step("update_solution", y, z, t, shadow, c.d, c.r);
    run.step("update_direction", c.r, v, p);

    const std::vector<double> scalars = run.read(bicgstab_scalar::on_host);
    const double residual = std::sqrt(scalars[bicgstab_scalar::squared_residual]);
    if (!c.proceed(residual)) return cycle_end::stopped;
    if (scalars[bicgstab_scalar::omega] == 0 ||
        scalars[bicgstab_scalar::rho] <= epsilon * epsilon * residual)
      return cycle_end::breakdown;
  }
}

}  // namespace clsolve::detail
