#include "krylov/restarts.hpp"
#include "krylov/vector.hpp"

#include <cmath>

namespace clsolve::detail {
namespace {

/// Van der Vorst's BiCGStab, preconditioned on the right. The steps are in bicgstab.cl.
void run_bicgstab(const cycle& c) {
  executor& exec = c.ctx.executor();
  const element_type type = c.r.ref().type;
  const extent n = c.r.ref().rows;
  const extent groups = exec.groups_for(n);
  const scratch state(exec, type, 5);
  const scratch parts(exec, type, 2 * groups);

  const program_key key{family::bicgstab, type};
  const auto step = [&](std::string_view kernel, const auto&... vectors) {
    exec.launch(key, kernel, {groups}, {n, state.memory(), parts.memory(), vectors.memory()...});
  };
  const auto find = [&](std::string_view kernel) {
    exec.launch(key, kernel, {}, {groups, state.memory(), parts.memory()});
  };
  const auto precondition = [&](const scratch& from, const scratch& room) {
    if (c.m.apply) c.m.apply(c.ctx, from.ref(), room.ref());
    return c.m.apply ? &room : &from;
  };

  const scratch shadow(exec, type, n);
  const scratch p(exec, type, n);
  const scratch v(exec, type, n);
  const scratch t(exec, type, n);
  const scratch y_room(exec, type, c.m.apply ? n : 0);
  const scratch z_room(exec, type, c.m.apply ? n : 0);
  if (c.after_breakdown) {
    fill_with_noise(exec, shadow);
  } else {
    assign(exec, c.r.ref(), shadow.ref());
  }
  assign(exec, c.r.ref(), p.ref());
  step("project", shadow, c.r);
  find("find_rho");

  for (;;) {
    const scratch& y = *precondition(p, y_room);
    c.a.apply(c.ctx, y.ref(), v.ref());
    step("project", shadow, v);
    find("find_alpha");
    step("half_step", v, c.r);

    const scratch& z = *precondition(c.r, z_room);
    c.a.apply(c.ctx, z.ref(), t.ref());
    step("fit", t, c.r);
    find("find_omega");
    step("full_step", y, z, t, shadow, c.d, c.r);
    find("find_beta");

    const std::vector<double> scalars = exec.read_moduli(row_range(state.ref(), 0, 3));
    const double residual = std::sqrt(scalars[0]);
    const double rho = scalars[1];
    const double omega = scalars[2];
    if (!c.proceed(residual)) return;
    if (omega == 0 || rho <= epsilon_of(type) * epsilon_of(type) * residual) return;
    step("turn", c.r, v, p);
  }
}

}  // namespace

solve_report bicgstab(const context& ctx, const operator_ref& a, const operator_ref& m,
                      const matrix_ref& b, const matrix_ref& x, const krylov_options& options) {
  return solve_with_restarts(run_bicgstab, ctx, a, m, b, x, options);
}

}  // namespace clsolve::detail
