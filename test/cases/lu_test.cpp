#include "cases/dense_checks.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(lu, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(square_tall_and_wide, T, scalars) {
  if (!device_has<T>()) return;
  using shapes = std::vector<std::pair<extent, extent>>;
  for (const auto& [rows, cols] : sized<shapes>({{1, 1},
                                                 {1, 9},
                                                 {9, 1},
                                                 {17, 17},
                                                 {33, 33},
                                                 {129, 129},
                                                 {700, 70},
                                                 {40, 150},
                                                 {290, 290}},
                                                {{1, 1}, {14, 14}, {70, 4}, {4, 9}}))
    check_random_lu<T>(ctx, random, rows, cols, nth_placing(type_number<T>));
}

BOOST_AUTO_TEST_CASE(every_layout_with_small_blocks) {
  const context small = with_profile(small_blocks(ctx.profile()));
  // Even the tiny columns are longer than the widest vector.
  for (extent k = 0; k < 4; ++k)
    check_random_lu<float>(small, random, sized(83, 23), sized(77, 13), nth_placing(k));
}

// With small blocks the GPU shape's registers hold 256 rows. Taller panels go column by column.
BOOST_AUTO_TEST_CASE(panels_of_every_height) {
  const context small = with_profile(small_blocks(ctx.profile()));
  extent k = 0;
  for (const extent rows : sized<std::vector<extent>>({32, 33, 64, 65, 256, 257, 270, 1500}, {259}))
    check_random_lu<float>(small, random, rows, sized(23, 7), nth_placing(k++));
}

BOOST_AUTO_TEST_CASE(ties_go_to_the_lowest_row_at_every_height) {
  const context small = with_profile(small_blocks(ctx.profile()));
  for (const extent rows : {30, 200, 290}) {
    // The first swap takes row 0 to where it ties in column 1 with a lower row and a higher one.
    table a(rows, 3);
    a(rows / 2, 0) = a(rows - 1, 0) = 1;
    a(0, 1) = a(rows / 2 - 3, 1) = a(rows / 2 + 1, 1) = 1;
    a(0, 2) = a(rows - 2, 2) = 1;
    const factored<float> f(small, a, placing::columns);
    BOOST_TEST(f.swaps.read() ==
               (std::vector<std::int32_t>{int(rows / 2), int(rows / 2 - 3), int(rows / 2)}));
    f.check_against(a);
  }
}

// The larger height takes three rounds. Rows of very different sizes make a wrong choice show.
BOOST_AUTO_TEST_CASE_TEMPLATE(a_tournament_picks_large_pivots, T, scalars) {
  if (!device_has<T>() || (tiny() && type_number<T> != 2)) return;
  const context small = with_profile(small_blocks(ctx.profile()));
  for (const extent rows : sized<std::vector<extent>>({259, 700}, {130})) {
    const extent cols = sized(11, 4);
    table a = random_regular<T>(random, rows, cols);
    for (extent i = 0; i < rows; ++i) {
      const auto scale = std::ldexp(1.0L, static_cast<int>(random.below(40)));
      for (extent j = 0; j < cols; ++j) a(i, j) *= scale;
    }
    const operand<T> lu(small, a.conjugated(), nth_placing(type_number<T>));
    buffer<std::int32_t> swaps(small, cols);
    BOOST_TEST(lu_factor_tournament(small, lu.view().conjugated(), swaps).ok());
    check_lu<T>(a, lu.read().conjugated(), swaps.read(), 4);

    for (extent i = 0; i < rows; ++i) a(i, 1) = 0;
    const operand<T> singular(small, a, nth_placing(type_number<T>));
    BOOST_TEST(lu_factor_tournament(small, singular.view(), swaps).message() ==
               "the pivot in row 1 is zero");
    BOOST_TEST(
        std::ranges::all_of(swaps.read(), [&](extent row) { return row >= 0 && row < rows; }));
  }
}

BOOST_AUTO_TEST_CASE(work_groups_of_any_size) {
  for (const int size : {1, 16, 64}) {
    device_profile profile = ctx.device().profile(kernel_shape::gpu);
    profile.group_size = std::min(size, profile.group_size);
    profile.local_memory = 16384;
    check_random_lu<float>(with_profile(profile), random, sized(90, 11), sized(90, 11),
                           placing::columns);
  }
}

BOOST_AUTO_TEST_CASE(vectors_of_any_width) {
  // llvmpipe takes many minutes to compile the widest.
  for (const int bytes : sized<std::vector<int>>({16, 32, 64}, {16, 32})) {
    device_profile profile = ctx.device().profile(kernel_shape::cpu);
    profile.vector_bytes = bytes;
    profile.vector_registers = bytes == 32 ? 16 : 32;
    profile.local_memory = 16384;
    check_random_lu<std::complex<float>>(with_profile(profile), random, sized(90, 37), sized(90, 5),
                                         placing::columns);
  }
}

BOOST_AUTO_TEST_CASE(a_zero_or_tiny_leading_entry_is_swapped_away) {
  for (const placing how : {placing::columns, placing::rows}) {
    for (const table& a : {table{{0, 1}, {1, 0}}, table{{0x1p-66, 1}, {1, 1}}}) {
      const factored<float> f(ctx, a, how);
      BOOST_TEST(f.status.ok());
      BOOST_TEST(f.swaps.read() == (std::vector<std::int32_t>{1, 1}));
      f.check_against(a);
    }
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_first_zero_pivot_is_named, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(70, 9);
  table a = random_table<T>(random, n, n);
  for (extent i = 0; i < n; ++i) a(i, n - 4) = a(i, n - 2) = 0;
  const factored<T> f(ctx, a, nth_placing(type_number<T>));
  const factored<T> ones(ctx, {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}, nth_placing(type_number<T>));
  BOOST_TEST(ones.status.row() == 1);
  BOOST_TEST((f.status.fault() == pivot_fault::zero_pivot));
  BOOST_TEST(f.status.row() == n - 4);
  f.check_against(a);
}

BOOST_AUTO_TEST_CASE(nan_gives_a_status_and_swaps_in_range) {
  const number nan = not_a_number<double>();
  const factored<float> f(ctx,
                          table(8, 8).triangle(false, true, nan, nan).triangle(true, false, nan),
                          placing::columns);
  BOOST_TEST((f.status.fault() == pivot_fault::not_finite));
  BOOST_TEST(f.status.row() == 0);
  for (const std::int32_t row : f.swaps.read()) BOOST_TEST((row >= 0 && row < 8));
  BOOST_TEST(std::isnan(f.lu.read()(7, 7).real()));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(solves_plain_transposed_and_adjoint, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(97, 10);
  const table a = random_regular<T>(random, n, n);
  const factored<T> f(ctx, a, nth_placing(type_number<T>));
  for (const operation op : {operation::plain, operation::transposed, operation::adjoint}) {
    for (const extent count : {1, 6}) {
      const table b = random_table<T>(random, n, count);
      const operand<T> x(ctx, b, nth_placing(type_number<T>));
      lu_solve(ctx, f.lu.view(), f.swaps, x.view(), op);
      BOOST_TEST(scaled_residual(a.apply(op), x.read(), b) <= residual_bound<T>);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_conjugated_view_is_factored_as_seen) {
  using T = std::complex<float>;
  const extent n = sized(50, 7);
  const table a = random_regular<T>(random, n, n);
  const table b = random_table<T>(random, n, 1);
  const operand<T> stored(ctx, a.conjugated());
  const operand<T> x(ctx, b);
  buffer<std::int32_t> swaps(ctx, n);
  lu_factor(ctx, stored.view().conjugated(), swaps).require_ok();
  lu_solve(ctx, stored.view().conjugated(), swaps, x.view());
  BOOST_TEST(scaled_residual(a, x.read(), b) <= residual_bound<T>);
}

BOOST_AUTO_TEST_CASE(empty_matrices_succeed_and_misuse_is_refused) {
  BOOST_TEST(factored<float>(ctx, table(0, 4), placing::rows).status.ok());
  buffer<float> a(ctx, 6);
  buffer<std::int32_t> swaps(ctx, 3);
  check_throws([&] { (void)lu_factor(ctx, a.matrix(3, 2, layout::row_major), swaps); },
               "has 3 elements, but 2 are needed");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
