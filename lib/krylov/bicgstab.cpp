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

  const auto begin = [&] {
    c.a.apply(exec, first_solve(p).ref(), v.ref());
    run.dot(bicgstab_sum::shadow_v, shadow, v);
    run.step("half_step", 2, v, c.r);
    c.a.apply(exec, second_solve(c.r).ref(), t.ref());
    run.step("omega_dots", 2, t, c.r);
    run.pool(bicgstab_sum::t_r, 2);
  };
  const auto finish = [&] {
    run.step("update_solution", 4, first_solve.result_for(p), second_solve.result_for(c.r), t,
             shadow, c.d, c.r);
    run.pool(bicgstab_sum::shadow_r, 2);
    run.step("update_direction", 2, c.r, v, p);
  };
  const auto judge = [&](const std::vector<double>& scalars) -> std::optional<cycle_end> {
    const double epsilon = epsilon_of(c.r.ref().type);
    const double residual = std::sqrt(scalars[bicgstab_scalar::squared_residual]);
    if (!c.proceed(residual)) return cycle_end::stopped;
    if (scalars[bicgstab_scalar::omega] == 0 ||
        scalars[bicgstab_scalar::rho] <= epsilon * epsilon * residual)
      return cycle_end::breakdown;
    return std::nullopt;
  };
  return run.iterate(bicgstab_scalar::on_host, begin, finish, judge);
}

}  // namespace clsolve::detail
