#include "cases/dense_checks.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(cholesky, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(both_triangles_at_sizes_round_the_blocks, T, scalars) {
  if (!device_has<T>()) return;
  for (const extent n : sized<std::vector<extent>>({1, 2, 31, 33, 64, 65, 130, 291}, {1, 18}))
    for (const bool upper : {false, true})
      check_random_cholesky<T>(ctx, random, n, upper, nth_placing(type_number<T>));
}

BOOST_AUTO_TEST_CASE(every_layout_with_small_blocks) {
  const context small = with_profile(small_blocks(ctx.profile()));
  for (extent k = 0; k < 8; ++k)
    check_random_cholesky<float>(small, random, sized(140, 17) + k % 3, k >= 4, nth_placing(k));
}

BOOST_AUTO_TEST_CASE(the_other_triangle_is_never_written) {
  const extent n = sized(150, 20);
  const table a = random_definite<float>(random, n);
  const operand<float> on_a(ctx, a);
  cholesky_factor(ctx, on_a.view().lower()).require_ok();
  BOOST_TEST((on_a.read().triangle(true, true) == a.triangle(true, true)));
}

BOOST_AUTO_TEST_CASE(the_first_row_that_is_not_positive_is_named) {
  const extent n = sized(150, 20);
  for (const extent row : {extent{0}, n / 2, n - 1}) {
    for (const long double value : {0.0L, -1.0L, not_a_number<long double>()}) {
      table a = random_definite<float>(random, n);
      a(n - 1, n - 1) = -5;
      a(row, row) = value;
      const operand<float> on_a(ctx, a);
      const pivot_status status = cholesky_factor(ctx, on_a.view().lower());
      BOOST_TEST(status.row() == row);
      BOOST_TEST((status.fault() ==
                  (std::isnan(value) ? pivot_fault::not_finite : pivot_fault::not_positive)));
    }
  }
}

BOOST_AUTO_TEST_CASE(imaginary_parts_on_the_diagonal_are_ignored) {
  const operand<std::complex<float>> a(ctx, {{{4, 9}, 0}, {{0, 2}, {10, -7}}});
  cholesky_factor(ctx, a.view().lower()).require_ok();
  check_cholesky<std::complex<float>>({{4, {0, -2}}, {{0, 2}, 10}}, a.read(), false);
}

BOOST_AUTO_TEST_CASE(empty_matrices_succeed_and_misuse_is_refused) {
  buffer<float> a(ctx, 6);
  const auto factor = [&](const triangular_view<float>& view) {
    return cholesky_factor(ctx, view);
  };
  BOOST_TEST(factor(a.matrix(0, 0, layout::row_major).lower()).ok());
  check_throws([&] { (void)factor(a.matrix(3, 2, layout::row_major).lower()); }, "square");
  check_throws([&] { (void)factor(a.matrix(2, 2, layout::row_major).unit_lower()); }, "no unit");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
