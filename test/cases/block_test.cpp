#include "cases/block_checks.hpp"
#include "support/meshes.hpp"

namespace clsolve::test {

BOOST_FIXTURE_TEST_SUITE(blocks, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(products_and_factors_match_dense_algebra, T, scalars) {
  if (!device_has<T>()) return;
  const int size = std::array{3, 3, 5, 2}.at(type_number<T>);
  check_blocks<T>(ctx, random, size, layout::row_major);
  if (!tiny()) check_blocks<T>(with_small_tasks(), random, size, layout::column_major);
}

BOOST_AUTO_TEST_CASE(a_csr_matrix_is_converted_and_refreshed) {
  const block_operand<float> a(ctx, random, sized(40, 3), 3, layout::row_major, true);
  const extent n = a.whole.rows();
  stored_rows<float> rows = rows_of(sparse<float>(a.whole));
  for (auto& row : rows) std::ranges::reverse(row);
  const csr_operand<float, std::int64_t> csr(ctx, rows, n, index_base::one);
  const csr_matrix<float> earlier(ctx, sparse<float>(multiple(2, a.whole)));
  BOOST_TEST(find_block_size(ctx, csr.view) == 3);

  bsr_matrix<float> made(ctx, earlier, 3);
  made.refresh(csr.view);
  const table expected = product_of_factors(a.whole, a.present, 3);
  check_inverse_of(ctx, random, block_ilu<float>(ctx, made), expected, placing::columns);
  if (tiny()) return;
  for (auto& row : rows)
    for (auto& entry : row) entry.second *= 2;
  const csr_operand<float> doubled(ctx, rows, n);
  any_preconditioner<float> named = make_preconditioner(ctx, "block-ic", doubled.view);
  named.refresh(csr.values);
  check_inverse_of(ctx, random, named, expected, placing::columns);

  mesh_system<float> s(ctx, random, sparse<float>(a.whole));
  BOOST_TEST(cg(ctx, made, named, s.b, s.x).ok());
  BOOST_TEST(s.error() <= 1e-4);
}

BOOST_AUTO_TEST_CASE(block_sizes_are_found_where_they_save_bytes) {
  if (tiny()) return;
  const auto size_of = [&](const host_matrix<float>& a) {
    const csr_matrix<float> on_device(ctx, a);
    return find_block_size(ctx, on_device.view());
  };
  BOOST_TEST(size_of(problems::poisson3d<float>(24)) == 1);
  BOOST_TEST(size_of(spring_lattice(120, 24, 2).stiffness.matrix<float>()) == 2);
  BOOST_TEST(size_of(spring_lattice(8, 4, 3).stiffness.matrix<float>()) == 3);
}

BOOST_AUTO_TEST_CASE(bad_blocks_are_reported_by_scalar_row) {
  const csr_matrix<float> singular(ctx, sparse<float>(identity(6)));
  bsr_matrix<float> a(ctx, singular, 3);
  std::vector<float> values{1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 2, 0, 2, 4, 0, 0, 0, 1};
  const buffer<float> new_values(ctx, values);
  block_ilu<float> m(ctx, a);
  m.refresh(new_values);
  BOOST_TEST((m.status().fault() == pivot_fault::zero_pivot && m.status().row() == 4));
  block_ic<float> shifted(ctx, a);
  shifted.refactor(new_values);
  BOOST_TEST((shifted.status().ok() && shifted.shift() == 1e-3));

  const buffer<std::int32_t> offsets(ctx, {0, 1, 2});
  const buffer<std::int32_t> columns(ctx, {0, 0});
  const auto wrap = [&](int size) {
    return bsr_view<const float>::wrap(ctx, 2, 2, size, offsets, columns, new_values,
                                       layout::column_major);
  };
  const pivot_status missing = block_jacobi<float>(ctx, wrap(3)).status();
  BOOST_TEST((missing.fault() == pivot_fault::missing_diagonal && missing.row() == 3));
  check_throws([&] { wrap(4); }, "need 32 values");
  check_throws([&] { wrap(9); }, "from 2 to 8");
  check_throws([&] { (void)bsr_matrix<float>(ctx, singular, 4); }, "do not divide");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
