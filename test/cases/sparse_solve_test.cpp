#include "cases/sparse_checks.hpp"

#include "problems/residual.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(sparse_solves, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(the_four_triangles_of_unsorted_rows, T, scalars) {
  if (!device_has<T>()) return;
  const context many_tasks = with_small_tasks();
  for (extent k = 0; k < sized(8, 4); ++k)
    check_sparse_solve<T>(many_tasks, random, k, k < sized(4, 2) ? 3 : sized(40, 30));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(several_columns_transposed_adjoint_and_plain, T, scalars) {
  if (!device_has<T>() || (tiny() && type_number<T> != 2)) return;
  const context on = with_small_tasks();
  const extent n = sized(60, 9);
  csr_operand<T> a(on, random_rows<T>(random, n, n, 6, true), n);
  const stored_rows<T> hermitian = random_hermitian<T>(random, n, 6);
  const csr_operand<T> h(on, hermitian, n);
  ilu<T> lu(on, a.view);
  const ic<T> cholesky(on, h.view);
  const sparse_factors<T> made_before_the_refresh = lu.adjoint();
  std::vector<T> values = a.values.read();
  for (T& value : values) value *= 2;
  a.values.write(values);
  lu.refresh(a.values);

  const table both = to_table(rows_of(lu.read()), n);
  const table l = to_table(rows_of(cholesky.read()), n);
  const table whole = to_table(hermitian, n);
  const std::vector<std::pair<sparse_factors<T>, table>> kinds{
      {lu, product(both.triangle(false, true), both.triangle(true, false))},
      {cholesky, product(l, l.apply(operation::adjoint))},
      {sparse_triangular_solver<T>(on, h.view.upper()), whole.triangle(true, false)},
      {jacobi<T>(on, h.view), whole.triangle(true, false).triangle(false, false)}};
  extent k = 0;
  for (const auto& [m, expected] : kinds) {
    for (const operation op : {operation::transposed, operation::adjoint, operation::plain}) {
      const table b = random_table<T>(random, n, 3);
      const operand<T> x(on, b, nth_placing(k++));
      (k == 2 ? made_before_the_refresh : operated(op, m)).apply(x.view());
      BOOST_TEST(scaled_residual(expected.apply(op), x.read(), b) <= residual_bound<T>,
                 "case " << k);
    }
  }
}

// With no patience every wait expires, and the follow-up launch does all but the first level.
BOOST_AUTO_TEST_CASE(each_schedule_gives_the_same_bits) {
  if (ctx.device().name().starts_with("llvmpipe")) return skip("waiting takes too long a loop");
  const auto grid = problems::convection3d<float>(sized(30, 5));
  const std::vector<float> b = random.vector<float>(grid.rows());
  const auto result = [&](bool one_launch, int wait_limit) {
    device_profile profile = ctx.profile();
    profile.group_size = std::min(profile.group_size, sized(32, 4));
    profile.one_launch = one_launch;
    profile.wait_limit = wait_limit;
    const context on = with_small_tasks(profile);
    const csr_matrix<float> a(on, grid);
    const ilu<float> m(on, a.view());
    buffer<float> x(on, b);
    for (int again = 0; again < sized(5, 2); ++again) m.apply(x);
    return x.read();
  };
  const std::vector<float> by_levels = result(false, 0);
  for (const int wait_limit : {0, 3, 1 << 20})
    BOOST_TEST(same_bits(result(true, wait_limit), by_levels));
}

// Its levels range from one row to more than a group or a task takes.
BOOST_AUTO_TEST_CASE(a_grid_with_wide_levels) {
  const auto grid = problems::convection3d<float>(sized(70, 10));
  const csr_matrix<float> a(ctx, grid);
  const std::vector<float> b = random.vector<float>(grid.rows());
  for (const bool upper : {false, true}) {
    buffer<float> x(ctx, b);
    sparse_triangular_solver<float>(ctx, triangle_of(a.view(), upper, false)).apply(x);
    std::vector<triplet<float>> kept;
    grid.for_each([&](extent i, extent j, float value) {
      if (upper ? j >= i : j <= i)
        kept.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
    });
    const auto part = host_matrix<float>::sparse(grid.rows(), grid.rows(), kept);
    BOOST_TEST(problems::accuracy_of(part, x.read(), b).backward_error <= rounding_bound<float>(4));
  }
}

BOOST_AUTO_TEST_CASE(a_long_chain_ends_and_carries_nan) {
  const extent n = sized(1000000, 50);
  stored_rows<float> rows(n);
  for (extent i = 1; i < n; ++i) rows[i].emplace_back(i - 1, -1);
  const csr_operand<float> a(ctx, rows, n);
  std::vector<float> b(n, 1);
  b[n - 2] = not_a_number<float>();
  buffer<float> x(ctx, b);
  sparse_triangular_solver<float>(ctx, a.view.unit_lower()).apply(x);
  const std::vector<float> result = x.read();
  BOOST_TEST(result[n - 3] == static_cast<float>(n - 2));
  BOOST_TEST(std::isnan(result[n - 1]));
}

BOOST_AUTO_TEST_CASE(pivots_whose_reciprocals_leave_the_range) {
  const float huge = 0x1.8p127F;
  const csr_operand<float> a(ctx, {{{0, huge}}}, 1);
  buffer<float> x(ctx, std::vector<float>{huge});
  sparse_triangular_solver<float>(ctx, a.view.lower()).apply(x);
  BOOST_TEST(std::abs(x.read()[0] - 1) <= 3 * epsilon<float>);
}

BOOST_AUTO_TEST_CASE(the_lowest_bad_diagonal_is_named) {
  const csr_operand<float> a(ctx, {{{0, 1.0F}}, {{1, 2.0F}, {1, -2.0F}}, {{0, 1.0F}}}, 3);
  const pivot_status status = sparse_triangular_solver<float>(ctx, a.view.lower()).status();
  BOOST_TEST((status.fault() == pivot_fault::zero_pivot));
  BOOST_TEST(status.row() == 1);
  BOOST_TEST(sparse_triangular_solver<float>(ctx, a.view.unit_lower()).status().ok());
}

BOOST_AUTO_TEST_CASE(misuse_is_refused) {
  const csr_operand<float> wide(ctx, {{{0, 1.0F}}}, 2);
  check_throws([&] { sparse_triangular_solver<float>(ctx, wide.view.lower()); }, "must be square");
  const csr_operand<float> a(ctx, {{{0, 1.0F}}, {{1, 1.0F}}}, 2);
  sparse_triangular_solver<float> solver(ctx, a.view.lower());
  buffer<float> one(ctx, 1);
  check_throws([&] { solver.apply(one); }, "has 1 elements, but 2 are needed");
  buffer<float> four(ctx, 4);
  const auto square = four.matrix(2, 2, layout::row_major);
  check_throws([&] { solver.apply(square, square.column(0)); }, "2 right-hand sides");
  check_throws([&] { solver.apply(square, square.transposed()); }, "overlap");
  check_throws([&] { solver.apply(square.block(0, 0, 2, 1).batched(2, 1)); }, "batch");
  check_throws([&] { solver.refresh(one); }, "has 2 entries");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
