#include "support/generated.hpp"
#include "support/operand.hpp"

namespace clsolve::test {
namespace {

using doubles = std::tuple<double, std::complex<double>>;

/// Checks that each column of X is accurate, that A and B are intact, and which factors were used,
/// if that is `expected`.
template <class T>
mixed_report check_solve(const context& ctx, const table& exact_a, const table& exact_b,
                         std::optional<mixed_fallback> expected, const mixed_options& options = {},
                         placing how = placing::columns) {
  const table a = rounded<T>(exact_a);
  const table b = rounded<T>(exact_b);
  const operand<T> on_a(ctx, a, how);
  const operand<T> on_b(ctx, b, how);
  const operand<T> on_x(ctx, scaled(b, not_a_number<double>()), how);
  mixed_report report = mixed_solve(ctx, on_a.view(), on_b.view(), on_x.view(), options);
  BOOST_TEST(report.ok());
  if (expected) BOOST_TEST(static_cast<int>(report.fallback()) == static_cast<int>(*expected));
  BOOST_TEST((on_a.is_unchanged() && on_b.is_unchanged()));
  const table x = on_x.read();
  for (extent j = 0; j < b.cols(); ++j) {
    table pick(b.cols(), 1);
    pick(j, 0) = 1;
    if (host_one_norm(times(b, pick)) == 0) {
      BOOST_TEST(host_one_norm(times(x, pick)) == 0);
    } else {
      BOOST_TEST(lapack_ratio(a, times(x, pick), times(b, pick), epsilon<T>) < 30);
    }
  }
  return report;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(mixed, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(single_factors_reach_double_accuracy, T, doubles) {
  if (!device_has<T>()) return;
  const extent n = sized(90, 6);
  const table a = with_condition(random, n, 1e4, is_complex<T>, false);
  for (extent k = 0; k < sized(4, 2); ++k) {
    // Columns from 1e-200 to 1e200, far outside a float's range, and one of zeros.
    table b = scaled(random_table<T>(random, n, k % 2 == 0 ? 1 : 5), 1e-200L, 1, 1e100L);
    for (extent i = 0; i < n && b.cols() > 1; ++i) b(i, 2) = 0;
    const mixed_report report = check_solve<T>(ctx, a, b, mixed_fallback::none,
                                               {.estimate_condition = true}, nth_placing(k));
    BOOST_TEST((report.refinements() >= 1 && report.refinements() <= 6));
    const double ratio = report.reciprocal_condition().value_or(0) / host_reciprocal_condition(a);
    BOOST_TEST((ratio > 0.9 && ratio < estimate_bound(a)), "ratio " << ratio);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(each_fallback_is_reported, T, doubles) {
  if (!device_has<T>()) return;
  const extent n = sized(40, 5);
  const table a = with_condition(random, n, 10, is_complex<T>, false);
  const table b = random_table<T>(random, n, 2);
  (void)check_solve<T>(ctx, scaled(a, 1e60L), b, mixed_fallback::out_of_range);
  (void)check_solve<T>(ctx, scaled(a, 1e-60L), b, mixed_fallback::out_of_range);
  (void)check_solve<T>(ctx, {{1, 1}, {1, 1 + 1e-12L}}, {{1}, {2}}, mixed_fallback::bad_pivot);
  // With no refinement, only a solve without rounding is sure to be accurate in double.
  (void)check_solve<T>(ctx, table(n, n).triangle(false, true), b, mixed_fallback::stalled,
                       {.max_refinements = 0});
  // In single precision its last pivots are rounding noise, which is sometimes exactly zero.
  const mixed_report noisy =
      check_solve<T>(ctx, with_condition(random, n, 1e13, is_complex<T>, false), b, std::nullopt);
  BOOST_TEST((noisy.fallback() == mixed_fallback::stalled ||
              noisy.fallback() == mixed_fallback::bad_pivot));
  BOOST_TEST(noisy.refinements() < 10);
  // Rounding to single precision parts these rows, so the factors are sound but of no use.
  const long double halfway = 1 + 0x1p-24L;
  const mixed_report report = check_solve<T>(
      ctx, {{1, halfway - 0x1p-45L}, {1, halfway + 0x1p-45L}}, {{1}, {2}}, mixed_fallback::stalled);
  BOOST_TEST(report.refinements() < 10);
  BOOST_TEST(!report.reciprocal_condition());
}

BOOST_AUTO_TEST_CASE(pivot_growth_is_repaired) {
  if (!device_has<double>()) return;
  const extent n = sized(55, 20);
  table a = table(n, n).triangle(true, true, -1);
  for (extent i = 0; i < n; ++i) a(i, n - 1) = 1;
  // The last unknown grows to 2^n in the elimination, which rounds the last digits of a third away.
  table x(n, 1);
  for (extent i = 0; i < n; ++i) x(i, 0) = i == n - 1 ? 1 : (random.below(2) - 0.5L) * 2 / 3;
  const table b = times(a, x);
  BOOST_TEST(
      check_solve<double>(ctx, scaled(a, 0x1p200L), b, mixed_fallback::out_of_range).refinements() >
      0);
}

BOOST_AUTO_TEST_CASE(a_condition_beyond_single_precision_is_estimated_in_double) {
  if (!device_has<double>()) return;
  const table a{{1, 0}, {0, 1e-12L}};
  const mixed_report report = check_solve<double>(
      ctx, a, {{1}, {1}}, mixed_fallback::ill_conditioned, {.estimate_condition = true});
  BOOST_TEST(report.reciprocal_condition().value_or(0) == 1e-12,
             boost::test_tools::tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(failures_are_not_ok) {
  if (!device_has<double>()) return;
  const auto solve = [&](const table& a, const table& b) {
    return mixed_solve(ctx, operand<double>(ctx, a).view(), operand<double>(ctx, b).view(),
                       operand<double>(ctx, table(a.rows(), 1)).view());
  };
  const mixed_report singular = solve({{1, 2}, {2, 4}}, {{1}, {1}});
  BOOST_TEST(!singular.ok());
  BOOST_TEST(singular.status().row() == 1);
  BOOST_TEST(!solve({{not_a_number<double>()}}, {{1}}).ok());
  BOOST_TEST(!solve({{1}}, {{HUGE_VAL}}).ok());
  BOOST_TEST(solve(table(0, 0), table(0, 1)).ok());
  check_throws([&] { (void)solve({{1}}, {{1, 2}}); }, "B is 1 by 2, but X is 1 by 1");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
