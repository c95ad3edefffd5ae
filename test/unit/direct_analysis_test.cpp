#include <clsolve/detail/counts.hpp>

#include "support/driver_calls.hpp"
#include "support/sparse.hpp"

#include "problems/residual.hpp"

#include <future>
#include <numeric>

namespace clsolve::test {
namespace {

using analysis = direct_analysis<float>;
constexpr auto cholesky = factorization::cholesky;

bool has_dissection(const context& ctx) try {
  (void)analysis(ctx, problems::poisson2d<float>(2), {.ordering = ordering::nested_dissection});
  return true;
} catch (const error& e) {
  if (e.code() != error_code::unsupported) throw;
  skip("the library has no nested dissection");
  return false;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(direct_analyses, on_device)

BOOST_AUTO_TEST_CASE(the_figures_come_before_any_memory_and_hold) {
  const context own = ctx.clone();
  const auto a = problems::poisson3d<float>(12);
  const buffer<float> b(own, std::vector(a.rows(), 1.0F));
  const buffer<float> values(own, a.values());
  buffer<float> x(own, a.rows());
  const extent before = calls_so_far().bytes;
  const analysis made(own, a, {.kind = cholesky});
  check_throws([&] { analysis(own, a, {.kind = cholesky, .memory_limit = made.peak_bytes() - 1}); },
               std::to_string(made.entries()) + " entries", error_code::out_of_memory);
  BOOST_TEST(calls_so_far().bytes == before);

  direct_factors<float> factors(made);
  BOOST_TEST(factors.solve(b, x).ok());
  BOOST_TEST(factors.bytes() <= made.peak_bytes());
  BOOST_TEST(factors.bytes() + own.workspace_bytes() <= made.peak_bytes() + 4096);
  BOOST_TEST(factors.bytes() > made.peak_bytes() * 9 / 10);

  const std::vector<float> first = x.read();
  const extent allocated = calls_so_far().buffers;
  detail::take_counts(own);
  factors.refresh(values);
  const detail::queue_counts counts = detail::take_counts(own);
  BOOST_TEST(calls_so_far().buffers == allocated);
  BOOST_TEST(counts.blocking_calls + counts.bytes_to_device + counts.bytes_from_device == 0);
  BOOST_TEST(factors.solve(b, x).ok());
  BOOST_TEST(same_bits(x.read(), first));
}

BOOST_AUTO_TEST_CASE(the_fill_of_an_arrow_follows_from_the_order) {
  const std::int32_t n = 400;
  std::vector<triplet<float>> entries;
  for (std::int32_t i = 0; i < n; ++i) entries.insert(entries.end(), {{i, i, 500}, {i, 0, 1}});
  const auto arrow = host_matrix<float>::sparse(n, n, entries);
  std::vector<std::int32_t> order(n);
  std::iota(order.begin(), order.end(), 0);
  const analysis dense(ctx, arrow, {.kind = cholesky, .order = order});
  BOOST_TEST(dense.entries() == n * (n + 1) / 2);
  BOOST_TEST(dense.flops() == (n * n * n - n) / 3.0);
  BOOST_TEST((dense.order() == order && !dense.ordering()));
  const analysis chosen(ctx, arrow, {.kind = cholesky});
  BOOST_TEST(chosen.entries() < 2 * n + 30);
  BOOST_TEST(chosen.order().back() == 0);
}

BOOST_AUTO_TEST_CASE(dissection_is_chosen_by_cost_and_repeats_on_any_thread) {
  if (!has_dissection(ctx)) return;
  const context on_cpu = with_profile(ctx.device().profile(kernel_shape::cpu));
  BOOST_TEST(
      (analysis(on_cpu, problems::poisson2d<float>(100)).ordering() == ordering::minimum_degree));
  const auto cube = problems::poisson3d<float>(24);
  // NOLINTBEGIN(cert-msc*,concurrency-mt-unsafe): the application's own generator is under test.
  std::srand(7);
  const int expected = std::rand();
  std::srand(7);
  const analysis made(on_cpu, cube);
  BOOST_TEST(std::rand() == expected);
  // NOLINTEND(cert-msc*,concurrency-mt-unsafe)
  BOOST_TEST((made.ordering() == ordering::nested_dissection));
  BOOST_TEST(made.flops() < analysis(on_cpu, cube, {.ordering = ordering::minimum_degree}).flops());
  std::array<std::future<std::vector<std::int32_t>>, 4> orders;
  for (auto& order : orders)
    order = std::async(std::launch::async,
                       [&, own = on_cpu.clone()] { return analysis(own, cube).order(); });
  for (auto& order : orders) BOOST_TEST((order.get() == made.order()));
}

BOOST_AUTO_TEST_CASE(both_phases_report_progress_and_can_be_cancelled) {
  const auto a = problems::poisson3d<float>(12);
  std::vector<std::pair<direct_phase, double>> seen;
  std::size_t allowed = 1000;
  const direct_options o{.progress = [&](direct_phase phase, double fraction) {
    seen.emplace_back(phase, fraction);
    return seen.size() < allowed;
  }};
  direct_factors<float> factors(analysis(ctx, a, o));
  BOOST_TEST(std::ranges::is_sorted(seen));
  BOOST_TEST(std::ranges::count(seen, std::pair(direct_phase::analysis, 1.0)) == 1);
  BOOST_TEST((seen.back() == std::pair(direct_phase::factorization, 1.0)));

  allowed = 0;
  check_throws([&] { analysis(ctx, a, o); }, "analysis was cancelled", error_code::cancelled);
  const buffer<float> values(ctx, a.values());
  buffer<float> x(ctx, std::vector(a.rows(), 1.0F));
  check_throws([&] { factors.refactor(values); }, "factorization was cancelled",
               error_code::cancelled);
  check_throws([&] { factors.apply(x); }, "did not finish");
  factors.refresh(values);
  BOOST_TEST(factors.status().ok());

  int calls = 0;
  std::vector<float> found;
  const solver_report report =
      solver<float>(ctx, a, {solver_method::direct})
          .solve(x.read(), found, {.progress = [&](const solve_progress&) { return ++calls < 3; }});
  BOOST_TEST((report.outcome() == solve_outcome::cancelled));
}

BOOST_AUTO_TEST_CASE(hard_grids_are_solved_to_a_known_x) {
  if (!device_has<double>()) return;
  const auto grid_with = [](std::int32_t side, auto entry) {
    std::vector<triplet<double>> entries;
    problems::poisson2d<double>(side).for_each([&](extent i, extent j, double /*value*/) {
      if (i == j) return;
      const auto [across, own] = entry(j > i);
      const auto row = static_cast<std::int32_t>(i);
      entries.insert(entries.end(), {{row, static_cast<std::int32_t>(j), across}, {row, row, own}});
    });
    return host_matrix<double>::sparse(extent{side} * side, extent{side} * side, entries);
  };
  const auto error_of = [&](const direct_factors<double>& factors, const host_matrix<double>& a,
                            bool is_singular) {
    const std::vector<double> x = random.vector<double>(a.rows(), 1, 2);
    const auto b = problems::product(a, x);
    const buffer<double> on_b(ctx, std::vector<double>(b.begin(), b.end()));
    buffer<double> on_x(ctx, a.rows());
    BOOST_TEST((factors.solve(on_b, on_x).outcome() ==
                (is_singular ? solve_outcome::ill_conditioned : solve_outcome::converged)));
    const auto [least, most] = std::ranges::minmax(problems::difference(on_x.read(), x));
    return is_singular ? most - least : std::max(most, -least);
  };
  // Central differences in a strong wind, which a matching only harms.
  const auto windy =
      grid_with(60, [](bool later) { return std::pair(later ? 99.0 : -101.0, 1.0); });
  BOOST_TEST(error_of(direct_factors<double>(direct_analysis<double>(ctx, windy)), windy, false) <
             1e-9);

  // With no boundary, x is fixed only up to a constant, and most b have no solution.
  const auto floating = grid_with(100, [](bool /*later*/) { return std::pair(-0.7, 0.7); });
  const direct_factors<double> factors(
      direct_analysis<double>(ctx, floating, {.kind = factorization::ldl}));
  BOOST_TEST(error_of(factors, floating, true) < 1e-9);
  BOOST_TEST((factors.inertia().zero() == 1 && factors.inertia().negative() == 0));
  const buffer<double> b(ctx, random.vector<double>(floating.rows()));
  buffer<double> x(ctx, floating.rows());
  BOOST_TEST(!factors.solve(b, x).ok());
}

BOOST_AUTO_TEST_CASE(refactor_finds_new_pivots_where_the_old_ones_fail) {
  // The large entries move from the diagonal to a cycle.
  const std::int32_t n = 300;
  const auto ring = [&](float own, float next) {
    std::vector<triplet<float>> entries;
    for (std::int32_t i = 0; i < n; ++i)
      entries.insert(entries.end(), {{i, i, own}, {i, (i + 1) % n, next}});
    return host_matrix<float>::sparse(n, n, entries);
  };
  direct_factors<float> factors(analysis(ctx, ring(2, 1)));
  const direct_factors<float> transposed = factors.transposed();
  const buffer<float> values(ctx, ring(0, 2).values());
  const buffer<float> b(ctx, std::vector(n, 2.0F));
  buffer<float> x(ctx, n);
  factors.refresh(values);
  BOOST_TEST(!factors.solve(b, x).ok());
  factors.refactor(values);
  BOOST_TEST(transposed.solve(b, x).ok());
  BOOST_TEST(x.read() == std::vector(n, 1.0F));
}

BOOST_AUTO_TEST_CASE(an_ill_conditioned_x_that_has_settled_is_accepted) {
  const auto a = problems::poisson2d<float>(400);
  const buffer<float> b(ctx, std::vector(a.rows(), 1.0F));
  buffer<float> x(ctx, a.rows());
  BOOST_TEST(direct_factors<float>(analysis(ctx, a, {.kind = cholesky})).solve(b, x).ok());
  // The middle of the unit square sags by 0.07367.
  BOOST_TEST(std::abs(std::ranges::max(x.read()) / (401 * 401) - 0.07367) < 1e-4);
}

BOOST_AUTO_TEST_CASE(bad_input_is_refused_with_the_cause) {
  const auto refused = [&](const table& a, const direct_options& o, std::string_view cause) {
    check_throws([&] { analysis(ctx, sparse<float>(a), o); }, cause);
  };
  refused({{1, 2}}, {}, "must be square");
  refused({{1, 0}, {0, HUGE_VAL}}, {}, "row 1, column 1 is NaN or infinite");
  refused({{1, 2}, {3, 1}}, {.kind = factorization::ldl}, "entry (0, 1) does not mirror (1, 0)");
  refused(identity(2), {.order = {0}}, "the order has 1 elements");
  refused(identity(2), {.order = {1, 1}}, "has 1 twice");
  refused(identity(2), {.order = {0, 2}}, "the unknowns are 0 to 1");
  refused(identity(2), {.ordering = ordering::natural, .order = {0, 1}}, "not both");
  refused(identity(2), {.pivot_tolerance = -1}, "pivot tolerance");
  check_throws([&] { analysis(ctx, sparse<float>({{1, 1}, {0, 0}}), {.match = true}); },
               "structurally singular", error_code::numerical_failure);

  const direct_factors<float> factors(analysis(ctx, sparse<float>(identity(2))));
  buffer<float> x(ctx, 2);
  const buffer<float> longer(ctx, 3);
  check_throws([&] { (void)factors.solve(longer, x); }, "has 3 rows");
  check_throws([&] { (void)factors.solve(x, x); }, "the right-hand side and the solution");
  check_throws([&] { (void)factors.inertia(); }, "have an inertia");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
