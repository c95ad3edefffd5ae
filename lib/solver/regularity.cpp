#include "solver/regularity.hpp"

#include "core/entries.hpp"
#include "graph/groups.hpp"
#include "krylov/weighted_system.hpp"
#include "operator/permuted.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

/// A term of A x matters in its row if it is at least this fraction of the largest.
constexpr double matters = 0.01;

/// A term in a row of one part whose unknown is in another, as a fraction of that row's size.
struct weak_link {
  extent row = 0;
  extent from = 0;
  extent to = 0;
  double share = 0;
};

/// A part passes on no more drive than it has. Otherwise two parts that have both grown without
/// bound would seem to drive each other. A chain that is too long is left with too little.
void pass_on(const std::vector<weak_link>& links, list<double>& drive) {
  constexpr int most_sweeps = 32;
  bool changed = true;
  for (int sweep = 0; changed && sweep < most_sweeps; ++sweep) {
    changed = false;
    for (const weak_link& l : links) {
      const double passed = std::min(l.share, drive[l.from]);
      changed = changed || passed > drive[l.to];
      drive[l.to] = std::max(drive[l.to], passed);
    }
  }
}

/// A part that has grown without bound can take in a few rows that have hardly grown, whose
/// drive would speak for all of it. So the drive counts for less where few rows come near it.
void discount_outliers(const list<double>& shares, const list<extent>& part_of_row,
                       list<double>& drive) {
  constexpr extent enough = 16;
  auto driven = list<extent>::filled(drive.count());
  auto near_greatest = driven;
  for (extent i = 0; i < shares.count(); ++i) {
    const extent p = part_of_row[i];
    driven[p] += shares[i] > 0 ? 1 : 0;
    near_greatest[p] += shares[i] > drive[p] / 10 ? 1 : 0;
  }
  for (extent p = 0; p < drive.count(); ++p)
    if (near_greatest[p] < std::min(driven[p] / 2, enough)) drive[p] /= 100;
}

double worst_doubt(const list<double>& doubt, const list<double>& drive, bool direct) {
  double worst = 0;
  for (extent p = 0; p < doubt.count(); ++p)
    if ((direct || drive[p] < matters) && doubt[p] > 0)
      worst = std::max(worst, doubt[p] / drive[p]);
  return worst;
}

/// Unknowns belong to one part if their terms matter in the same row, and that row belongs there
/// too. No scaling changes the parts. What drives one is its b, and the terms of other parts.
template <class T>
double worst_part(const host_matrix<T>& a, const list<double>& x, const row_sizes& rows,
                  const list<double>& noise_floors, double epsilon, bool direct) {
  const extent n = a.rows();
  const auto for_each_term = [&](auto visit) {
    a.for_each([&](extent i, extent j, const T& v) { visit(i, j, size_of_entry(v) * x[j]); });
  };
  auto largest = list<double>::filled(n);
  auto leader = list<extent>::filled(n);
  list<double> size = rows.b;
  for_each_term([&](extent i, extent j, double term) {
    size[i] += term;
    if (term <= largest[i]) return;
    largest[i] = term;
    leader[i] = j;
  });
  groups linked(n);
  for_each_term([&](extent i, extent j, double term) {
    if (term > matters * largest[i] && j != leader[i]) linked.join(leader[i], j);
  });
  const index_list part = linked.take();

  std::vector<weak_link> links;
  if (std::ranges::max(part) > 0)
    for_each_term([&](extent i, extent j, double term) {
      if (term > 0 && part[j] != part[leader[i]])
        links.push_back({i, part[j], part[leader[i]], term / size[i]});
    });
  auto drive = list<double>::filled(n);
  auto doubt = drive;
  auto shares = drive;
  double worst = 0;
  auto part_of_row = list<extent>::filled(n);
  for (extent i = 0; i < n; ++i) {
    if (largest[i] <= matters * noise_floors[i]) continue;
    const extent p = part_of_row[i] = part[leader[i]];
    shares[i] = rows.b[i] / size[i];
    drive[p] = std::max(drive[p], shares[i]);
    // A row with a larger error hides nothing. It has passed as a tail, or as noise round zero.
    const double error = rows.residual[i] / size[i];
    if (error < matters) doubt[p] = std::max(doubt[p], error + epsilon);
    // A boosted pivot leaves all that is inconsistent in its own row, whatever drives the rest.
    const bool misses_own_b =
        shares[i] > 100 * epsilon && error > 16 * epsilon && error > matters * shares[i];
    if (direct && misses_own_b && error < matters) worst = std::max(worst, error / shares[i]);
  }
  pass_on(links, drive);
  for (const weak_link& l : links)
    shares[l.row] = std::max(shares[l.row], std::min(l.share, drive[l.from]));
  if (direct) discount_outliers(shares, part_of_row, drive);
  return std::max(worst, worst_doubt(doubt, drive, direct));
}

}  // namespace

double residual_where_terms_cancel(const any_host_matrix& a, const list<double>& x,
                                   const row_sizes& rows, const list<double>& noise_floors,
                                   double epsilon, bool direct) {
  return std::visit(
      [&](const auto& m) { return worst_part(m, x, rows, noise_floors, epsilon, direct); }, a);
}

/// A singular matrix misses some direction, and about 1 / sqrt(n) of a random vector lies along it.
/// So sqrt(n) times the relative residual that was reached is the chance that it got that far by
/// luck. Further vectors are tried until the product of those chances is negligible.
bool solves_random_systems(krylov_method method, executor& exec, system_matrix& a,
                           const operator_ref& m, krylov_options options) {
  constexpr double greatest_chance = 0.01;
  const element_type type = a.type();
  const extent n = a.facts().size;
  const double root = std::sqrt(static_cast<double>(n));
  // A large system's solves are costly, and its x seldom grows so far.
  const double negligible = std::clamp(1e-8 * static_cast<double>(n), 1e-7, greatest_chance);

  // Weighting the rows makes the small ones count as much as the large ones.
  const weighted_system system =
      with_weights(exec, type, a.on_device().as_operator(), m, a.row_scales());
  // Known null vectors put part of any b out of reach.
  const null_space* null = a.null_vectors();
  const operator_ref reachable = null == nullptr ? nullptr
                                                 : permuted(exec, type, null->onto_range(),
                                                            {.scales = reciprocals(a.row_scales())},
                                                            {.scales = a.row_scales()});
  const work_vector b(exec, type, n);
  const work_vector x(exec, type, n);
  const work_vector r(exec, type, n);
  double chance = 1;
  // Seed 0 is BiCGStab's own after a breakdown.
  for (int seed = 1; chance > negligible; ++seed) {
    fill_with_noise(exec, b, seed);
    if (reachable) reachable->apply(exec, b.ref(), b.ref());
    options.relative_tolerance = std::min(
        std::max(negligible / chance / root, 100 * epsilon_of(type)), greatest_chance / root);
    const solve_summary end = run_with_restarts(
        needs_symmetry(method) ? krylov_method::bicgstab : method,
        {exec, system.matrix, system.preconditioner, b.ref(), x.ref()}, options, r);
    // A residual below its own rounding was only computed to be that small.
    const double this_chance = root * std::max(end.relative_residual, end.rounding / 2);
    if (end.outcome == solve_outcome::cancelled || std::isnan(this_chance) ||
        this_chance > greatest_chance)
      return false;
    chance *= this_chance;
  }
  return true;
}

}  // namespace clsolve::detail
