#include "support/generated.hpp"
#include "support/operand.hpp"

namespace clsolve::test {
namespace {

template <class T>
double estimate(const context& ctx, const table& a, bool definite, placing how) {
  const operand<T> on_a(ctx, a, how);
  if (definite) {
    const double norm = hermitian_one_norm(ctx, on_a.view().upper());
    cholesky_factor(ctx, on_a.view().upper()).require_ok();
    return cholesky_reciprocal_condition(ctx, on_a.view().upper(), norm);
  }
  buffer<std::int32_t> swaps(ctx, a.rows());
  const double norm = one_norm(ctx, on_a.view());
  (void)lu_factor(ctx, on_a.view(), swaps);
  return lu_reciprocal_condition(ctx, on_a.view(), norm);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(conditions, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(norms_match_the_hosts, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(1100, 35);
  const auto close = boost::test_tools::tolerance(n * epsilon<T>);
  const table wide = random_table<T>(random, 7, n);
  const operand<T> on_wide(ctx, wide, nth_placing(type_number<T>));
  BOOST_TEST(one_norm(ctx, on_wide.view()) == double(host_one_norm(wide)), close);
  BOOST_TEST(one_norm(ctx, on_wide.view().adjoint()) == double(host_one_norm(wide.transposed())),
             close);

  const table a = rounded<T>(with_condition(random, sized(70, 6), 100, is_complex<T>, true));
  for (const bool upper : {false, true}) {
    const operand<T> half(ctx, a.triangle(upper, false, not_a_number<double>()));
    BOOST_TEST(
        hermitian_one_norm(ctx, triangle_of(half.view(), upper, false)) == double(host_one_norm(a)),
        close);
    BOOST_TEST(std::isnan(one_norm(ctx, half.view())));
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(estimates_are_close_and_not_too_small, T, scalars) {
  if (!device_has<T>()) return;
  const long double extreme = sizeof(real_of<T>) == 4 ? 0x1p90L : 0x1p960L;
  extent k = 0;
  for (const extent n : sized<std::vector<extent>>({1, 2, 9, 40, 70}, {5})) {
    for (const double power : sized<std::vector<double>>({0.1, 0.4, 0.6}, {0.4})) {
      for (const bool definite : {false, true}) {
        const long double scale = std::array{1.0L, extreme, 1 / extreme}.at(k++ % 3);
        const table a = rounded<T>(
            scaled(with_condition(random, n, std::pow(epsilon<T>, -power), is_complex<T>, definite),
                   scale));
        const double ratio = estimate<T>(ctx, a, definite, nth_placing(type_number<T>)) /
                             host_reciprocal_condition(a);
        BOOST_TEST((ratio > 0.95 && ratio < estimate_bound(a)),
                   "ratio " << ratio << " in case " << k);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(singular_empty_and_bad_matrices) {
  BOOST_TEST(estimate<float>(ctx, {{1, 2}, {2, 4}}, false, placing::columns) == 0);
  BOOST_TEST(estimate<float>(ctx, {{0}}, false, placing::columns) == 0);
  BOOST_TEST(estimate<float>(ctx, {{not_a_number<double>()}}, false, placing::columns) == 0);
  BOOST_TEST(estimate<float>(ctx, table(0, 0), true, placing::columns) == 1);
  buffer<float> a(ctx, 8);
  const auto square = a.matrix(2, 2, layout::row_major);
  check_throws([&] { lu_reciprocal_condition(ctx, square, -1); }, "cannot be negative");
  check_throws([&] { one_norm(ctx, square.batched(2, 4)); }, "not a batch");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
