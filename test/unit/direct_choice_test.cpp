// How the solver's sparse factors are ordered, and which precision and pivots they take.

#include "support/front_matrices.hpp"

#include "problems/problems.hpp"

namespace clsolve::test {
namespace {

/// On it, factors of any size are far quicker in single precision.
context like_a_desktop_gpu(device_profile profile) {
  profile.double_rate = 1;
  return with_profile(profile);
}

std::vector<double> whole_numbers(random_source& random, extent count) {
  std::vector<double> x(static_cast<std::size_t>(count));
  for (double& element : x) element = static_cast<double>(random.below(16) + 1);
  return x;
}

/// Exact where the entries have few digits.
std::vector<double> image_of(const host_matrix<double>& a, const std::vector<double>& x) {
  std::vector<double> b(x.size());
  for (extent first = 0; first < std::ssize(x); first += a.rows())
    a.for_each(
        [&](extent i, extent j, double value) { b.at(first + i) += value * x.at(first + j); });
  return b;
}

/// Solves for known columns, checks them, and gives the first one's attempts.
std::vector<solver_attempt> attempts_on(solver<double>& s, random_source& random, extent cols = 1) {
  const std::vector<double> known = whole_numbers(random, s.size() * cols);
  std::vector<double> x = image_of(s.matrix(), known);
  const std::vector<solver_report> reports = s.solve_columns(x.data(), x.data(), s.size(), cols);
  for (const solver_report& report : reports)
    BOOST_TEST((report.ok() && report.backward_error() < 1e-15), report.message());
  double error = 0;
  for (std::size_t k = 0; k < x.size(); ++k) error = std::max(error, std::abs(x[k] - known[k]));
  BOOST_TEST(error < 1e-7);
  return reports.front().attempts();
}

bool is_in_single(const solver_attempt& attempt) {
  return attempt.description().find("in single precision") != std::string::npos;
}

/// A grid that is held only by a spring of this stiffness at one corner.
host_matrix<double> barely_held(std::int32_t side, double stiffness) {
  std::vector<triplet<double>> entries{{0, 0, stiffness}};
  problems::poisson2d<double>(side).for_each([&](extent row, extent column, double /*value*/) {
    const auto i = static_cast<std::int32_t>(row);
    const auto j = static_cast<std::int32_t>(column);
    if (i != j) entries.insert(entries.end(), {{i, j, -1}, {i, i, 1}});
  });
  return host_matrix<double>::sparse(extent{side} * side, extent{side} * side, entries);
}

/// The pattern of quadratic bricks with two unknowns at each node, numbered field by field.
host_matrix<float> quadratic_bricks(std::int32_t bricks) {
  const std::int32_t side = 2 * bricks + 1;
  const std::int32_t nodes = side * side * side;
  std::vector<triplet<float>> entries;
  for (std::int32_t e = 0; e < bricks * bricks * bricks; ++e) {
    const auto unknown = [&](std::int32_t k) {
      return k / 27 * nodes + (e / bricks / bricks * 2 + k / 9 % 3) * side * side +
             (e / bricks % bricks * 2 + k / 3 % 3) * side + e % bricks * 2 + k % 3;
    };
    for (std::int32_t k = 0; k < 54 * 54; ++k)
      entries.push_back({unknown(k / 54), unknown(k % 54), k / 54 == k % 54 ? 64.0F : -1.0F});
  }
  return host_matrix<float>::sparse(2 * extent{nodes}, 2 * extent{nodes}, entries);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(solvers, on_device)

BOOST_AUTO_TEST_CASE(single_factors_are_taken_where_they_win_and_refined_to_rounding) {
  if (!device_has<double>()) return;
  const host_matrix<double> a = problems::poisson3d<double>(12);
  solver<double> plain(ctx, a, {solver_method::direct});
  BOOST_TEST(!is_in_single(attempts_on(plain, random).back()));
  const context desktop = like_a_desktop_gpu(ctx.profile());
  solver<double> chosen(desktop, a, {solver_method::direct});
  const std::vector<solver_attempt> attempts = attempts_on(chosen, random, 11);
  BOOST_TEST((attempts.size() == 1 && is_in_single(attempts.back())));
  solver<double> forced(desktop, a, {.method = solver_method::direct, .single_precision = false});
  BOOST_TEST(!is_in_single(attempts_on(forced, random).back()));
}

BOOST_AUTO_TEST_CASE(single_factors_give_way_to_double_at_any_condition_number) {
  if (!device_has<double>()) return;
  const context desktop = like_a_desktop_gpu(ctx.profile());
  for (int exponent = 0; exponent <= 27; exponent += 3) {
    solver<double> s(desktop, barely_held(40, std::ldexp(1.0, -exponent)), {solver_method::direct});
    const std::vector<solver_attempt> attempts = attempts_on(s, random);
    BOOST_TEST((attempts.size() <= 2 && is_in_single(attempts.front())));
    if (exponent >= 24) BOOST_TEST(!is_in_single(attempts.back()));
  }
}

BOOST_AUTO_TEST_CASE(many_solves_wear_single_factors_out) {
  if (!device_has<double>()) return;
  device_profile profile = ctx.profile();
  profile.double_rate = 50;
  solver<double> s(with_profile(profile), problems::poisson3d<double>(12), {solver_method::direct});
  BOOST_TEST(is_in_single(attempts_on(s, random).back()));
  BOOST_TEST(!is_in_single(attempts_on(s, random, 400).back()));
}

BOOST_AUTO_TEST_CASE(a_mesh_is_ordered_by_its_vertices) {
  const host_matrix<float> a = quadratic_bricks(6);
  const direct_analysis<float> analysis(ctx, a, {.kind = factorization::cholesky});
  // The order of minimum degree sees every unknown.
  const direct_analysis<float> plain(
      ctx, a, {.kind = factorization::cholesky, .order = minimum_degree(a).row_order()});
  BOOST_TEST(analysis.flops() < 1.15 * plain.flops());
  const std::vector<float> known = random.vector<float>(a.rows());
  std::vector<float> b(known.size());
  a.for_each([&](extent i, extent j, float value) { b.at(i) += value * known.at(j); });
  buffer<float> x(ctx, b);
  direct_factors<float>(analysis).apply(x);
  const std::vector<float> found = x.read();
  float error = 0;
  for (std::size_t k = 0; k < b.size(); ++k) error = std::max(error, std::abs(found[k] - known[k]));
  BOOST_TEST(error < 1e-4);
}

BOOST_AUTO_TEST_CASE(a_mesh_that_one_unknown_touches_throughout_is_still_ordered) {
  const host_matrix<float> body = problems::poisson2d<float>(15);
  constexpr std::int32_t each = 226;
  constexpr std::int32_t size = 60 * each;
  std::vector<triplet<float>> entries;
  for (std::int32_t hub = 0; hub < size; hub += each)
    body.for_each([&](extent row, extent column, float value) {
      const auto i = hub + 1 + static_cast<std::int32_t>(row);
      entries.push_back({i, hub + 1 + static_cast<std::int32_t>(column), value});
      entries.insert(entries.end(), {{i, hub, 0.01F}, {hub, i, 0.01F}, {hub, hub, 1}});
    });
  const host_matrix<float> a = host_matrix<float>::sparse(size, size, entries);
  const auto flops = [&](std::optional<ordering> chosen) {
    return direct_analysis<float>(ctx, a, {.kind = factorization::cholesky, .ordering = chosen})
        .flops();
  };
  BOOST_TEST(flops(std::nullopt) <= flops(ordering::minimum_degree));
  BOOST_TEST(flops(ordering::nested_dissection) < 1.5 * flops(ordering::minimum_degree));
}

BOOST_AUTO_TEST_CASE(pivots_that_miss_the_threshold_are_replaced_if_refinement_needs_that) {
  if (!device_has<double>()) return;
  for (const factorization kind : {factorization::ldl, factorization::lu}) {
    const table a = hollow_grid<double>(random, 8, {.kind = kind});
    for (const long double diagonal : {0x1p-10L, 0x1p-30L, 0x1p-45L, 0x1p-70L}) {
      table weak = a;
      for (extent i = 0; i < a.rows(); ++i)
        if (std::abs(a(i, i)) < 1) weak(i, i) = diagonal;
      solver<double> s(ctx, sparse<double>(weak),
                       {.method = solver_method::direct, .match = false});
      BOOST_TEST(attempts_on(s, random).size() == 1);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
