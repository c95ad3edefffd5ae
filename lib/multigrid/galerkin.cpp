#include "multigrid/galerkin.hpp"

#include "sparse/spgemm.hpp"

namespace clsolve::detail {
namespace {

program_key key_for(const csr_ref& a) { return {families::multigrid, a.values.type}; }

working_level take_values(executor& exec, const level& to, plain_csr a, const csr_ref& restriction,
                          cl_mem fine_masses) {
  auto masses = std::make_unique<scratch>(exec, real_type(a.values.type), a.rows);
  launch_by_row(exec, key_for(a), "find_pivots", a, plain(restriction), a.rows, fine_masses,
                to.pivots, masses->memory());
  to.matrix.take_values(exec, a, to.pivots.ref().memory, nullptr);
  return {std::move(a), std::move(masses)};
}

/// Fills in P and R.
void smooth_transfers(executor& exec, const level& fine, const level& coarse, const csr_ref& a,
                      const csr_ref& p, const csr_ref& r) {
  // The usual 4/3 is for a matrix whose largest eigenvalue is 1, and most are well below that.
  constexpr double omega = 1.6;
  const program_key key = key_for(a);
  const scratch mirrors(exec, key.scalar, fine.petrov ? a.entries : 0);
  const scratch shares(exec, real_type(key.scalar), fine.petrov ? a.rows : 0);
  const auto smooth = [&](cl_mem by) {
    launch_by_row(exec, key, "smooth_prolongator", a, plain(p), a.rows, fine.aggregates,
                  fine.pivots, argument(key.scalar, omega), shares.memory(), by, fine.modes.count,
                  fine.modes.values, coarse.modes.values);
  };
  if (fine.petrov)
    launch_by_row(exec, key, "mirror_rows", a, a.rows, fine.pivots, mirrors.memory(),
                  shares.memory());
  smooth(mirrors.memory());
  const row_teams teams(exec, families::multigrid, r);
  launch(exec, key, "take_adjoint", {teams.groups},
         {plain(p), plain(r), r.rows, teams.team, fine.modes.count});
  if (fine.petrov) smooth(nullptr);
}

}  // namespace

working_level take_first_values(executor& exec, const level& first, plain_csr a) {
  return take_values(exec, first, std::move(a), {}, nullptr);
}

working_level take_coarse_values(executor& exec, const level& fine, const level& coarse,
                                 const working_level& from, galerkin_patterns patterns) {
  auto& [p, r, ap, coarse_matrix] = patterns;
  const element_type type = from.a.values.type;
  p.borrow_values(exec, type);
  r.borrow_values(exec, type);
  smooth_transfers(exec, fine, coarse, from.a, p, r);
  fine.prolongator.take_values(exec, p, nullptr, nullptr);
  ap.borrow_values(exec, type);
  multiply_values(exec, from.a, p, ap, fine.modes.count);
  p.drop_values();
  coarse_matrix.borrow_values(exec, type);
  multiply_values(exec, r, ap, coarse_matrix, fine.modes.count);
  working_level next =
      take_values(exec, coarse, std::move(coarse_matrix), r, from.masses->memory());
  fine.restriction.take_values(exec, r, coarse.pivots.ref().memory, fine.pivots.ref().memory);
  return next;
}

void invert(executor& exec, const level& last, const working_level& from) {
  const program_key key = key_for(from.a);
  const extent n = from.a.rows;
  // A null pivot gathers the errors of all rows. Single precision has no room for so wide a margin.
  const double noise = epsilon_of(key.scalar) * (is_double(key.scalar) ? 1024 : 32);
  const scratch lines(exec, key.scalar, 2 * n);
  launch(exec, key, "invert_coarsest", {.work = work_of(n, n, n), .barriers = 3 * n + 1},
         {plain(from.a), n, last.pivots, from.masses->memory(), argument(key.scalar, noise),
          lines.memory(), last.inverse});
}

plain_csr scaled_matrix(executor& exec, const level& of, const csr_ref& a) {
  plain_csr scaled(exec, a);
  scaled.borrow_values(exec, a.values.type);
  pack_values(exec, a, nullptr, of.pivots.ref().memory, nullptr, scaled.values);
  return scaled;
}

}  // namespace clsolve::detail
