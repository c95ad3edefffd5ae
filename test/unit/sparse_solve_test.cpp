#include "support/sparse.hpp"

#include "problems/device_csr.hpp"
#include "problems/residual.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(sparse_solves, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(the_four_triangles_of_unsorted_rows, T, scalars) {
  if (!device_has<T>()) return;
  device_profile profile = ctx.profile();
  profile.task_size = 16;
  profile.compute_units = 3;
  const context many_tasks = with_profile(profile);
  const extent n = sized(900, 40);
  for (extent k = 0; k < sized(8, 4); ++k) {
    const bool upper = k % 2 == 1;
    const bool unit = k / 2 % 2 == 1;
    const extent most = k < sized(4, 2) ? 3 : sized(40, 30);
    stored_rows<T> rows = random_rows<T>(random, n, n, most, !unit);
    if (unit)
      for (auto& row : rows)
        for (auto& entry : row) entry.second /= T(8);
    const csr_operand<T, index_for<T>> a(many_tasks, rows, n, base_for<T>);
    const sparse_triangular_solver<T> solver(many_tasks, triangle_of(a.view, upper, unit));
    BOOST_TEST(solver.status().ok());

    const table b = random_table<T>(random, n, 1);
    const operand<T> on_b(many_tasks, b, nth_placing(k / 2 * 2));
    const operand<T> on_x(many_tasks, table(n, 1));
    solver.apply(on_b.vector(), on_x.vector());
    BOOST_TEST(on_b.is_unchanged());
    BOOST_TEST(product_error(to_table(rows, n).triangle(upper, unit), on_x.read(), b) <=
               rounding_bound<T>(most));
    solver.apply(on_b.vector());
    BOOST_TEST((on_b.read() == on_x.read()));
  }
}

// Its levels range from one row to more than a group or a task takes.
BOOST_AUTO_TEST_CASE(a_grid_with_wide_levels) {
  const auto grid = problems::convection3d<float>(sized(70, 10));
  const problems::device_csr<float> a(ctx, grid);
  const std::vector<float> b = random.vector<float>(grid.rows());
  for (const bool upper : {false, true}) {
    buffer<float> x(ctx, b);
    sparse_triangular_solver<float>(ctx, triangle_of(a.view, upper, false)).apply(x);
    std::vector<triplet<float>> kept;
    grid.for_each([&](extent i, extent j, float value) {
      if (upper ? j >= i : j <= i)
        kept.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
    });
    const auto part = host_matrix<float>::sparse(grid.rows(), grid.rows(), kept);
    BOOST_TEST(problems::accuracy_of(part, x.read(), b).backward_error <= 4 * epsilon<float>);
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
  check_throws([&] { solver.refresh(one); }, "has 2 entries");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
