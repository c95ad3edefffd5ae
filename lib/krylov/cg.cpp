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

  const auto begin = [&] {
    c.a.apply(c.exec, p.ref(), q.ref());
    run.dot(cg_sum::p_q, p, q);
    run.step("update_residual", 3, q, c.r);
    run.dot(cg_sum::r_z, c.r, solve(c.r), 1);
  };
  const auto finish = [&] { run.step("update_solution", 2, solve.result_for(c.r), p, c.d); };
  const auto judge = [&](const std::vector<double>& scalars) -> std::optional<cycle_end> {
    if (!c.proceed(std::sqrt(scalars[cg_scalar::squared_residual]))) return cycle_end::stopped;
    if (scalars[cg_scalar::alpha] == 0) return cycle_end::breakdown;
    return std::nullopt;
  };
  return run.iterate(cg_scalar::on_host, begin, finish, judge);
}

}  // namespace clsolve::detail
