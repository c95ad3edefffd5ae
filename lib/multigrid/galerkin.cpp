#include "multigrid/galerkin.hpp"

#include "codegen/snippets.hpp"
#include "sparse/spgemm.hpp"

namespace clsolve::detail {
namespace {

program_key key_for(const csr_ref& a) { return {families::multigrid, a.values.type}; }

working_level with_pivots(executor& exec, const level& of, plain_csr a, cl_mem pivots,
                          const csr_ref& restriction = {}, cl_mem fine_masses = nullptr) {
  auto masses = std::make_unique<scratch>(exec, real_type(a.values.type), a.rows);
  const scratch scales(exec, real_type(a.values.type), of.has_scaled_pivots() ? a.rows : 0);
  if (of.has_scaled_pivots())
    launch_by_row(exec, {families::transfers, a.values.type}, "find_scales", a, a.rows,
                  scales.memory());
  launch_by_row(exec, key_for(a), "find_pivots", a, plain(restriction),
                a.rows - of.unknowns().ghosts(),
                of.has_scaled_pivots() ? scales.memory() : of.modes->only_mode(), fine_masses,
                pivots, masses->memory(), of.grounded);
  working_level made{std::move(a), pivots, std::move(masses)};
  of.unknowns().share(exec, made.all_pivots());
  of.unknowns().share(exec, made.masses->ref());
  return made;
}

working_level take_values(executor& exec, const level& to, plain_csr a, const csr_ref& restriction,
                          cl_mem fine_masses) {
  working_level made =
      with_pivots(exec, to, std::move(a), to.pivots.ref().memory, restriction, fine_masses);
  to.matrix.take_values(exec, made.a, made.pivots, nullptr);
  return made;
}

/// It shares the pattern of `a`.
plain_csr divided(executor& exec, const csr_ref& a, cl_mem pivots) {
  plain_csr scaled(exec, a);
  scaled.borrow_values(exec, a.values.type);
  pack_values(exec, a, nullptr, pivots, nullptr, scaled.values);
  return scaled;
}

void take_adjoint(executor& exec, const csr_ref& p, const csr_ref& r, extent run) {
  const row_teams teams(exec, families::multigrid, r);
  launch(exec, key_for(p), "take_adjoint", {teams.groups},
         {plain(p), plain(r), r.rows, teams.team, run});
}

/// Fills in P, for a coarse level on the vertices of the mesh.
void interpolate(executor& exec, const level& fine, const level& coarse, const csr_ref& a,
                 const csr_ref& p) {
  const program_key key(families::transfers, a.values.type);
  const nodal_modes& modes = *fine.modes;
  const scratch is_fixed(exec, element_type::int32, a.rows);
  launch_by_row(exec, key, "flag_fixed", a, a.rows - modes.unknowns.ghosts(), is_fixed.memory());
  modes.unknowns.share(exec, is_fixed.ref());
  if (const auto& edges = modes.edges)
    return launch_by_row(exec, key, "interpolate_edges", p, p.rows, edges->offsets, edges->ends,
                         edges->gradient, edges->dimensions, edges->places, is_fixed.memory());
  const scratch work(exec, real_type(key.scalar),
                     modes.nodes.count * modes.count * (modes.count + 1));
  launch_by_row(exec, key, "interpolate_vertices", p, modes.own_nodes(), modes.nodes.arrays(),
                modes.nodes.size, fine.links, is_fixed.memory(), modes.count, modes.values,
                coarse.modes->values, work.memory());
  fine.halos.p.share(exec, p.values);
}

/// Fills in P and R.
void smooth_transfers(executor& exec, const level& fine, const level& coarse,
                      const working_level& from, const csr_ref& p, const csr_ref& r) {
  // The usual 4/3 is for a matrix whose largest eigenvalue is 1, and most are well below that.
  // Under convection, more than 1.4 can make coarse levels unstable.
  const double omega = fine.petrov && fine.is_skew ? 1.4 : 1.6;
  const csr_ref a = fine.unknowns().own_rows(exec, from.a);
  const program_key key = key_for(a);
  const scratch mirrors(exec, key.scalar, fine.petrov ? a.entries : 0);
  const auto smooth = [&](cl_mem by) {
    launch_by_row(exec, key, "smooth_prolongator", a, plain(p), a.rows, fine.links, from.pivots,
                  argument(key.scalar, omega), by, fine.modes->count, fine.modes->values,
                  coarse.modes->values);
    fine.halos.p.share(exec, p.values);
  };
  if (fine.petrov) launch_by_row(exec, key, "mirror_rows", a, a.rows, mirrors.memory());
  smooth(mirrors.memory());
  take_adjoint(exec, p, r, fine.run);
  if (fine.petrov) smooth(nullptr);
}

}  // namespace

working_level take_first_values(executor& exec, const level& first, plain_csr a) {
  clear(exec, patterns_key(), first.grounded.ref());
  working_level made = take_values(exec, first, std::move(a), {}, nullptr);
  if (const rank_group& ranks = first.modes->ranks(); !ranks.is_alone()) {
    const std::int32_t anywhere =
        ranks.any(download<std::int32_t>(exec, first.grounded.ref())[0] != 0) ? 1 : 0;
    upload(exec, &anywhere, first.grounded.ref());
  }
  return made;
}

void normalise(executor& exec, const level& first, working_level& of) {
  auto pivots = std::make_unique<scratch>(exec, of.a.values.type, of.a.rows);
  of.a.take_values_of(divided(exec, of.a, of.pivots));
  of = with_pivots(exec, first, std::move(of.a), pivots->memory());
  of.other_pivots = std::move(pivots);
}

device_array coarse_modes(executor& exec, const level& fine, const csr_ref& r, element_type type) {
  const program_key key(families::multigrid, type);
  const extent count = fine.modes->count;
  const extent aggregates = r.rows / count;
  device_array made(exec, real_type(type), r.rows * count);
  const extent team = row_teams(exec, families::multigrid, r, 8).team;
  const extent items = exec.target(type).cpu() ? r.rows + r.entries : r.rows * count * team;
  const extent groups = groups_for(exec, families::multigrid, items);
  launch(exec, key, "multiply_modes",
         {.x = groups,
          .barriers = ceil_div(items, groups * exec.target(type).group(families::multigrid)) *
                      team_sum_barriers(team)},
         {plain(r), aggregates, count, team, fine.links, fine.modes->values, made});
  launch_loop(exec, key, "factor_modes", aggregates, {aggregates, count, made});
  return made;
}

working_level take_coarse_values(executor& exec, const level& fine, const level& coarse,
                                 const working_level& from, galerkin_patterns patterns) {
  auto& [p, r, ap, coarse_matrix] = patterns;
  const element_type type = from.a.values.type;
  p.borrow_values(exec, type);
  r.borrow_values(exec, type);
  if (fine.onto == coarsening::aggregates) {
    smooth_transfers(exec, fine, coarse, from, p, r);
  } else {
    interpolate(exec, fine, coarse, from.a, p);
    take_adjoint(exec, p, r, fine.run);
  }
  fine.prolongator.take_values(exec, p, nullptr, nullptr);
  ap.borrow_values(exec, type);
  multiply_values(exec, from.a, p, fine.unknowns().own_rows(exec, ap), {fine.run, fine.run});
  fine.halos.ap.share(exec, ap.values);
  p.drop_values();
  coarse_matrix.borrow_values(exec, type);
  // The fields of a vertex are not coupled to each other.
  multiply_values(exec, r, ap, coarse.unknowns().own_rows(exec, coarse_matrix),
                  {fine.run, fine.onto == coarsening::fields ? 1 : fine.run});
  fine.halos.coarse.share(exec, coarse_matrix.values);
  ap = {};
  working_level next =
      take_values(exec, coarse, std::move(coarse_matrix), r, from.masses->memory());
  fine.restriction.take_values(exec, r, next.pivots, from.pivots);
  return next;
}

void invert(executor& exec, const level& last, const working_level& from) {
  const program_key key = key_for(from.a);
  const extent n = from.a.rows;
  // A null pivot gathers the errors of all rows. Single precision has no room for so wide a margin.
  const double noise = epsilon_of(key.scalar) * (is_double(key.scalar) ? 1024 : 32);
  const scratch lines(exec, key.scalar, 2 * n);
  launch(exec, key, "invert_coarsest", {.work = work_of(n, n, n), .barriers = 3 * n + 1},
         {plain(from.a), n, from.pivots, from.masses->memory(), argument(key.scalar, noise),
          lines.memory(), last.inverse});
}

plain_csr matrix_for_factors(executor& exec, const working_level& of) {
  plain_csr scaled = divided(exec, of.a, of.pivots);
  launch_by_row(exec, key_for(scaled), "fill_null_rows", scaled, scaled.rows);
  return scaled;
}

}  // namespace clsolve::detail
