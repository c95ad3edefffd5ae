#include "krylov/steps.hpp"

#include <cmath>

namespace clsolve::detail {

/// Paige and Saunders's MINRES. It minimises the residual in the norm of M^-1, so the residual
/// itself is also kept up, for its 2-norm. The steps are in minres.cl.
cycle_end run_minres(const cycle& c) {
  const fused_steps run(c, families::minres, minres_scalar::count, minres_sum::count);
  // Each pair holds this iteration's vector, at the parity of its number, and the one before.
  const std::array<work_vector, 2> v{c.new_vector(), c.new_vector()};
  const std::array<work_vector, 2> w{c.new_vector(), c.new_vector()};
  const std::array<preconditioned, 2> solve{preconditioned(c), preconditioned(c)};
  const work_vector q = c.new_vector();
  assign(c.exec, c.r.ref(), v[0].ref());
  for (const work_vector* unused : {&v[1], w.data(), &w[1]}) set_zero(c.exec, unused->ref());
  run.dot(minres_sum::v_z, v[0], solve[0](v[0]));
  run.step("start_lanczos", 1);

  std::size_t now = 0;
  const auto z = [&]() -> const work_vector& { return solve.at(now).result_for(v.at(now)); };
  const auto begin = [&] {
    const work_vector& next = v.at(1 - now);
    c.a.apply(c.exec, z().ref(), q.ref());
    run.dot(minres_sum::z_q, z(), q);
    run.step("extend_lanczos", 1, now, q, v.at(now), next);
    run.dot(minres_sum::v_z, next, solve.at(1 - now)(next));
  };
  const auto finish = [&] {
    run.step("update_solution", 3, now, z(), v.at(1 - now), w.at(now), w.at(1 - now), c.d, c.r);
    run.pool(minres_sum::r_r, 1);
    run.step("note_residual", 1);
    now = 1 - now;
  };
  const auto judge = [&](const std::vector<double>& scalars) -> std::optional<cycle_end> {
    if (!c.proceed(std::sqrt(scalars[minres_scalar::squared_residual]))) return cycle_end::stopped;
    if (scalars[minres_scalar::next_beta] == 0) return cycle_end::breakdown;
    return std::nullopt;
  };
  return run.iterate(minres_scalar::on_host, begin, finish, judge);
}

}  // namespace clsolve::detail
