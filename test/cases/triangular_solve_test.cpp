#include "cases/dense_checks.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(triangular_solves, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(every_triangle_operation_and_side, T, scalars) {
  if (!device_has<T>()) return;
  for (extent k = 0; k < 24; k += sized(1, 7)) {
    for (const extent count : {1, sized(53, 5)}) {
      solve_variant v = nth_variant(k, sized(129, 17), count);
      v.a_placing = nth_placing(k + k / 4 + type_number<T>);
      v.b_placing = nth_placing(type_number<T>);
      check_triangular_solve<T>(ctx, random, v);
    }
  }
}

// With small blocks, every layout goes through the update as well as the diagonal block.
BOOST_AUTO_TEST_CASE(every_mix_of_layouts) {
  const context small = with_profile(small_blocks(ctx.profile()));
  for (extent k = 0; k < 16; k += sized(1, 3)) {
    for (const extent count : {2, sized(67, 18)}) {
      solve_variant v = nth_variant(5 * k, sized(75, 19), count);
      v.a_placing = nth_placing(k);
      v.b_placing = nth_placing(k / 4);
      check_triangular_solve<float>(small, random, v);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sizes_round_the_blocks, T, scalars) {
  if (!device_has<T>()) return;
  const extent block = ctx.profile().diagonal_block;
  extent k = 0;
  for (const extent n : sized<std::vector<extent>>(
           {1, 2, 7, 8, 9, 17, 31, 32, 33, 64, 65, block, block + 1, 2 * block + 29}, {1, 9}))
    for (const extent count : {3, 4, sized(25, 7)}) {
      solve_variant v = nth_variant(k++ % 12, n, count);
      v.b_placing = nth_placing(type_number<T>);
      check_triangular_solve<T>(ctx, random, v);
    }
}

BOOST_AUTO_TEST_CASE(more_right_hand_sides_than_are_packed_at_once) {
  if (tiny()) return check_triangular_solve<float>(ctx, random, {9, 70});
  check_triangular_solve<float>(with_profile(small_blocks(ctx.profile())), random, {40, 2500});
}

BOOST_AUTO_TEST_CASE(a_conjugated_right_hand_side) {
  using T = std::complex<float>;
  const context small = with_profile(small_blocks(ctx.profile()));
  for (const extent count : {1, 9}) {
    const table a = random_triangles<T>(random, 19);
    const table b = random_table<T>(random, 19, count);
    const operand<T> on_a(small, a);
    const operand<T> on_b(small, b.conjugated());
    triangular_solve(small, on_a.view().lower(), on_b.view().conjugated());
    BOOST_TEST(product_error(a.triangle(false, false), on_b.read().conjugated(), b) <=
               rounding_bound<T>(19));
  }
}

BOOST_AUTO_TEST_CASE(a_huge_or_tiny_complex_diagonal_does_not_overflow) {
  using T = std::complex<double>;
  if (!device_has<T>()) return;
  for (const double size : {1e200, 1e-200}) {
    for (const extent count : {1, 5}) {
      const table a{{{size, size}, 0}, {{0, size}, {size, size}}};
      const table b = random_table<T>(random, 2, count);
      const operand<T> on_a(ctx, a);
      const operand<T> on_b(ctx, b);
      triangular_solve(ctx, on_a.view().lower(), on_b.view());
      BOOST_TEST(product_error(a, on_b.read(), b) <= rounding_bound<T>(2));
    }
  }
}

BOOST_AUTO_TEST_CASE(operands_may_be_blocks_of_one_buffer) {
  buffer<float> both(ctx, {2, 1, 0, 4, 6, 11});
  const auto all = both.matrix(2, 3, layout::column_major);
  triangular_solve(ctx, all.block(0, 0, 2, 2).lower(), all.column(2));
  BOOST_TEST(both.read() == (std::vector<float>{2, 1, 0, 4, 3, 2}));
}

BOOST_AUTO_TEST_CASE(a_vector_must_fit_its_buffer_exactly) {
  const operand<float> a(ctx, {{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0, 2, 0}, {0, 0, 0, 2}});
  const buffer<float> enough(ctx, std::vector<float>(12, 6));
  triangular_solve(ctx, a.view().lower(), vector_view<float>::strided(enough.handle(), 4, 3, 2));
  BOOST_TEST(enough.read() == (std::vector<float>{6, 6, 3, 6, 6, 3, 6, 6, 3, 6, 6, 3}));

  const buffer<float> too_short(ctx, std::vector<float>(11, 6));
  const auto b = vector_view<float>::strided(too_short.handle(), 4, 3, 2);
  check_throws([&] { triangular_solve(ctx, a.view().lower(), b); },
               "from element 2 to 11 of a buffer that holds 11");
}

BOOST_AUTO_TEST_CASE(empty_problems_succeed_without_a_launch) {
  buffer<float> none(ctx, 0);
  const operand<float> a(ctx, {{1}});
  const cache_statistics before = ctx.statistics();
  triangular_solve(ctx, none.matrix(0, 0, layout::row_major).lower(),
                   none.matrix(0, 5, layout::row_major));
  triangular_solve(ctx, a.view().upper(), none.matrix(1, 0, layout::column_major));
  BOOST_TEST(ctx.statistics().hits() + ctx.statistics().builds() ==
             before.hits() + before.builds());
}

BOOST_AUTO_TEST_CASE(misuse_is_refused) {
  buffer<float> a(ctx, 16);
  buffer<float> b(ctx, 16);
  const auto square = a.matrix(3, 3, layout::row_major).lower();
  const auto solve_for = [&](const matrix_view<float>& x) {
    return [&, x] { triangular_solve(ctx, square, x); };
  };
  check_throws([&] { triangular_solve(ctx, a.matrix(3, 4, layout::row_major).lower(), b); },
               "needs a square one");
  check_throws(solve_for(b), "has 16 elements");
  check_throws(solve_for(matrix_view<float>::strided(b.handle(), 3, 2, 1, 0)), "overlaps itself");
  check_throws(solve_for(matrix_view<float>::strided(b.handle(), 3, 2, 1, 2)), "overlaps itself");
  check_throws(solve_for(matrix_view<float>::strided(b.handle(), 3, 1, -1, 1)), "from element -2");
  check_throws(solve_for(square.matrix()), "overlap");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_diagonal_check_names_the_first_bad_row, T, scalars) {
  if (!device_has<T>()) return;
  const operand<T> singular(ctx, {{1, 0, 0}, {0, 4, 0}, {0, 0, 0}}, placing::rows);
  const pivot_status zero = check_diagonal(ctx, singular.view().upper());
  const operand<T> infinite(ctx, {{1, 0, 0}, {0, HUGE_VAL, 0}, {0, 0, 0}});
  const pivot_status not_finite = check_diagonal(ctx, infinite.view().lower());

  BOOST_TEST((zero.fault() == pivot_fault::zero_pivot));
  BOOST_TEST(zero.row() == 2);
  BOOST_TEST(zero.message(index_base::one) == "the pivot in row 3 is zero");
  check_throws([&] { zero.require_ok(); }, "row 2", error_code::numerical_failure);
  BOOST_TEST((not_finite.fault() == pivot_fault::not_finite));
  BOOST_TEST(not_finite.row() == 1);
  BOOST_TEST(check_diagonal(ctx, singular.view().unit_lower()).ok());
  BOOST_TEST(check_diagonal(ctx, singular.view().block(0, 0, 2, 2).lower()).row() == -1);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
