#include "support/sparse.hpp"

namespace clsolve::test {
namespace {

/// It multiplies by the identity, so it is exact. `columns` are those to read.
template <class T>
table columns_of(const context& ctx, const csr_view<const T>& a, extent columns) {
  const operand<T> unit(ctx, identity(columns));
  const operand<T> y(ctx, table(a.rows(), columns));
  detail::csr_ref narrowed = a.ref();
  narrowed.cols = columns;
  for (extent j = 0; j < columns; ++j)
    multiply(ctx, 1, csr_view<const T>(narrowed), unit.view().column(j), 0, y.view().column(j));
  return y.read();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(sparse_products, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(the_product_of_any_two_matrices_is_exact, T, scalars) {
  if (!device_has<T>()) return;
  const extent rows = sized(300, 7);
  const extent inner = sized(120, 6);
  const extent used = sized(90, 4);
  // With far more columns than entries, the CPU shape hashes them too.
  for (const auto& [most, cols] :
       {std::pair<extent, extent>{3, used}, {4, 2000000000}, {40, used}}) {
    if (tiny() && most > 4) continue;
    const stored_rows<T> left = random_rows<T>(random, rows, inner, most, false);
    const stored_rows<T> right = random_rows<T>(random, inner, used, most, false);
    const csr_operand<T, index_for<T>> a(ctx, left, inner, base_for<T>);
    csr_operand<T> b(ctx, right, cols);
    csr_matrix<T> c = csr_matrix<T>::product_of(ctx, a.view, b.view);
    const table expected = product(to_table(left, inner), to_table(right, used));
    BOOST_TEST((c.rows() == rows && c.cols() == cols && has_sorted_rows(ctx, c.view())));
    BOOST_TEST((columns_of<T>(ctx, c, used) == expected));

    extent entries = 0;
    for (const auto& row : left) {
      std::vector<bool> reached(used);
      for (const auto& middle : row)
        for (const auto& last : right[middle.first]) reached[last.first] = true;
      entries += std::ranges::count(reached, true);
    }
    BOOST_TEST(c.entries() == entries);

    if (tiny()) continue;
    std::vector<T> doubled = b.values.read();
    for (T& value : doubled) value *= 2;
    b.values.write(doubled);
    spgemm(ctx, a.view, b.view, c.view());
    BOOST_TEST((columns_of<T>(ctx, c, used) == multiple(2, expected)));
  }
}

BOOST_AUTO_TEST_CASE(a_dense_row_takes_linear_time) {
  const extent n = sized(300000, 100);
  stored_rows<float> rows(n);
  for (extent i = 0; i < n; ++i) rows[i].emplace_back(i, 2);
  for (extent j = 1; j < n; ++j) rows[0].emplace_back(j, j % 7);
  const csr_operand<float> a(ctx, rows, n);
  const auto c = csr_matrix<float>::product_of(ctx, a.view, a.view);
  buffer<float> values(ctx, c.entries());
  copy(ctx, c.view().values(), values);
  std::vector<float> expected(2 * n - 1, 4);
  for (extent j = 1; j < n; ++j) expected[j] = static_cast<float>(j % 7 * 4);
  BOOST_TEST((values.read() == expected));
}

BOOST_AUTO_TEST_CASE(another_pattern_takes_its_part_and_empty_products_succeed) {
  const csr_matrix<float> a(ctx, sparse<float>({{1, 2}, {3, 0}}));
  csr_matrix<float> diagonal(ctx, sparse<float>(identity(2)));
  spgemm(ctx, a, a, diagonal.view());
  BOOST_TEST((columns_of<float>(ctx, diagonal, 2) == table{{7, 0}, {0, 6}}));

  const csr_operand<float> tall(ctx, stored_rows<float>(2), 0);
  const csr_operand<float> wide(ctx, {}, 2);
  const auto zero = csr_matrix<float>::product_of(ctx, tall.view, wide.view);
  BOOST_TEST((zero.rows() == 2 && zero.cols() == 2 && zero.entries() == 0));
  BOOST_TEST(csr_matrix<float>::product_of(ctx, wide.view, a).rows() == 0);
  check_throws([&] { csr_matrix<float>::product_of(ctx, a, wide.view); }, "B must have 2 rows");
  check_throws([&] { spgemm(ctx, diagonal, a, diagonal.view()); }, "A and C");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
