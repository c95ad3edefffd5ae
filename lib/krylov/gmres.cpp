#include "krylov/steps.hpp"

#include <algorithm>

namespace clsolve::detail {

/// One cycle of Saad and Schultz's GMRES, preconditioned on the right. Classical Gram-Schmidt, done
/// twice, keeps the basis orthogonal with a fixed number of launches. The steps are in gmres.cl.
cycle_end run_gmres(const cycle& c) {
  executor& exec = c.ctx.executor();
  const element_type type = c.r.ref().type;
  const extent restart = std::min(c.longest_basis, c.r.ref().rows);
  const fused_steps launch(c, family::gmres, 4 + 4 * restart + restart * (restart + 1) / 2,
                           restart + 3);
  const extent padded = c.r.padded().rows;
  const scratch basis(exec, type, restart * padded);
  const scratch solved_basis(exec, type, c.flexible ? restart * padded : 0);
  const preconditioned solve(c);
  const work_vector spare = c.new_vector();

  extent known = 0;
  const auto step = [&](extent groups, std::string_view kernel, const auto&... more) {
    launch.on_groups(groups, kernel, restart, known, launch.groups(),
                     argument(basis.memory(), known * padded), more...);
  };
  const extent all = launch.groups();
  const work_vector* v = &c.r;
  const work_vector* w = &spare;
  double unit = 1;
  launch("inner_product", 0, *v, *v);
  step(all, "extend", argument(type, unit), *v);

  std::optional<cycle_end> end;
  while (!end) {
    const work_vector& z = solve(*v);
    if (c.flexible) assign(exec, z.padded(), row_range(solved_basis.ref(), known * padded, padded));
    c.a.apply(c.ctx, z.ref(), w->ref());
    if (++known == 1) unit = 1 / power_of_two_near(norm(exec, w->ref()), type);
    for (const bool again : {false, true}) {
      step(all, "project", *w);
      step(known, "weigh", again);
      step(all, "subtract", true, argument(type, unit), *w);
    }
    step(all, "extend", argument(type, unit), *w);
    std::swap(v, w);

    const std::vector<double> scalars = launch.read(3);
    const double length = scalars[1];
    const double diagonal = scalars[2];
    // A column that is only rounding noise would get a huge weight, so it is left out.
    const bool singular = diagonal * unit <= epsilon_of(type);
    if (singular) --known;
    if (!c.proceed(singular ? std::nullopt : std::optional(scalars[0]))) {
      end = cycle_end::stopped;
    } else if (singular) {
      end = cycle_end::breakdown;
    } else if (known == restart || length == 0) {
      end = cycle_end::restart;
    }
  }
  step(1, "find_weights");
  launch("subtract", restart, known, all,
         argument((c.flexible ? solved_basis : basis).memory(), known * padded), false,
         argument(type, unit), c.flexible ? c.d : *w);
  if (!c.flexible) assign(exec, solve(*w).ref(), c.d.ref());
  return *end;
}

}  // namespace clsolve::detail
