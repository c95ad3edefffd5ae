#include "support/operand.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(copies, on_device)

BOOST_AUTO_TEST_CASE(between_every_pair_of_layouts) {
  using T = std::complex<float>;
  const extent n = sized(131, 35);
  for (extent k = 0; k < 16; ++k) {
    for (const auto& [rows, cols] : {std::pair<extent, extent>{n, sized(70, 3)}, {1, n}, {n, 1}}) {
      BOOST_TEST_CONTEXT(rows << " by " << cols << ", " << nth_placing(k) << " to "
                              << nth_placing(k / 4)) {
        const table a = random_table<T>(random, cols, rows);
        const operand<T> from(ctx, a, nth_placing(k));
        const operand<T> to(ctx, table(rows, cols), nth_placing(k / 4));
        copy(ctx, from.view().adjoint(), to.view());
        BOOST_TEST((to.read() == a.apply(operation::adjoint)));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(triangles_are_written_out_in_full, T, scalars) {
  if (!device_has<T>()) return;
  const number nan = not_a_number<double>();
  for (extent k = 0; k < 12; k += sized(1, 5)) {
    const bool upper = k % 2 == 1;
    const bool unit = k / 2 % 2 == 1;
    const auto op = static_cast<operation>(k / 4);
    const table a = random_table<T>(random, sized(45, 7), sized(37, 9));
    const table expected = a.triangle(upper, unit).apply(op);
    const operand<T> from(ctx, a.triangle(upper, unit, nan, nan));
    const operand<T> to(ctx, random_table<T>(random, expected.rows(), expected.cols()),
                        nth_placing(k % 3 / 2));
    copy(ctx, operated(op, triangle_of(from.view(), upper, unit)), to.view());
    BOOST_TEST((to.read() == expected), "variant " << k);
  }
}

BOOST_AUTO_TEST_CASE(a_source_may_repeat_its_elements) {
  const buffer<float> row(ctx, {1, 2});
  buffer<float> out(ctx, 6);
  copy(ctx, matrix_view<const float>::strided(row.handle(), 3, 2, 0, 1),
       out.matrix(3, 2, layout::column_major));
  BOOST_TEST(out.read() == (std::vector<float>{1, 1, 1, 2, 2, 2}));
}

BOOST_AUTO_TEST_CASE(a_large_array_arrives_whole) {
  if (tiny()) return;
  std::vector<float> values = random.vector<float>(5'000'003);
  buffer<float> large(ctx, values);
  BOOST_TEST(same_bits(large.read(), values));
  std::ranges::reverse(values);
  large.write(values);
  BOOST_TEST(same_bits(large.read(), values));
}

BOOST_AUTO_TEST_CASE(misuse_is_refused) {
  buffer<float> a(ctx, 9);
  buffer<float> b(ctx, 4);
  const auto square = a.matrix(3, 3, layout::row_major);
  check_throws([&] { copy(ctx, a.view(), b); },
               "cannot copy a 9 by 1 matrix to one that is 4 by 1");
  check_throws([&] { copy(ctx, square.transposed(), square); }, "overlap");
  check_throws([&] { (void)square.block(1, 1, 3, 1); }, "does not fit");
  check_throws([&] { (void)a.matrix(-1, 3, layout::row_major); }, "cannot be -1 by 3");
  check_throws([&] { (void)a.matrix(extent{1} << 40, extent{1} << 40, layout::row_major); },
               "larger than any buffer");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
