#pragma once

#include "support/host_factors.hpp"

#include "problems/residual.hpp"

// Each runs one sparse operation, and checks it against the host.

namespace clsolve::test {

/// Each value is its entry's first position, so a lost pairing or an unstable order shows.
template <class T, class Index = index_for<T>>
void check_sort(const context& ctx, const std::vector<std::vector<extent>>& columns, extent cols,
                index_base base = base_for<T>) {
  stored_rows<T> rows(columns.size());
  float position = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    for (const extent column : columns[i]) rows[i].emplace_back(column, T(++position));
  const csr_operand<T, Index> a(ctx, rows, cols, base);
  BOOST_TEST(has_sorted_rows(ctx, a.view) == std::ranges::all_of(columns, std::ranges::is_sorted));
  buffer<Index> permutation(ctx, a.view.entries());
  if (columns.size() % 2 == 1) {
    sort_rows(ctx, a.view);
  } else {
    sort_rows(ctx, a.view, permutation);
    BOOST_TEST(std::ranges::equal(permutation.read(), a.values.read(), [](auto origin, T value) {
      return static_cast<float>(origin + 1) == std::real(value);
    }));
  }
  BOOST_TEST(has_sorted_rows(ctx, a.view));

  for (auto& row : rows)
    std::ranges::sort(row, {},
                      [](const auto& e) { return std::pair(e.first, std::real(e.second)); });
  const csr_operand<T, Index> expected(ctx, rows, cols, base);
  BOOST_TEST((a.columns.read() == expected.columns.read()));
  BOOST_TEST((a.values.read() == expected.values.read()));
}

inline std::vector<extent> random_columns(random_source& random, extent count, extent cols) {
  std::vector<extent> columns(count);
  for (extent& column : columns) column = random.below(cols);
  return columns;
}

/// With up to `most` entries in a row.
template <class T, class Index = index_for<T>>
void check_product(const context& ctx, random_source& random, extent most,
                   index_base base = base_for<T>) {
  const extent rows = sized(1300, 23);
  const extent cols = sized(170, 31);
  const stored_rows<T> stored = random_rows<T>(random, rows, cols, most, false);
  const csr_operand<T, Index> a(ctx, stored, cols, base);
  const T alpha = random.scalar<T>();
  const T beta = most == 5 ? T(0) : random.scalar<T>();
  const table x = random_table<T>(random, cols, 1);
  table y = random_table<T>(random, rows, 1);

  // The reference keeps duplicates apart, since each is rounded on its own.
  std::vector<number> expected(rows);
  std::vector<long double> bound(rows);
  for (extent i = 0; i < rows; ++i) {
    expected[i] = number(beta) * y(i, 0);
    bound[i] = std::abs(expected[i]);
    for (const auto& [j, value] : stored[i]) {
      expected[i] += number(alpha) * number(value) * x(j, 0);
      bound[i] += std::abs(number(alpha) * number(value) * x(j, 0));
    }
    if (beta == T(0)) y(i, 0) = not_a_number<double>();
  }

  const placing how = most == 5 ? placing::columns : nth_placing(2 + type_number<T> % 2);
  const operand<T> on_x(ctx, x, how);
  const operand<T> on_y(ctx, y, how);
  multiply(ctx, alpha, a.view, on_x.vector(), beta, on_y.vector());
  const table result = on_y.read();
  extent wrong = 0;
  for (extent i = 0; i < rows; ++i)
    wrong += std::abs(result(i, 0) - expected[i]) <= rounding_bound<T>(most) * bound[i] ? 0 : 1;
  BOOST_TEST(wrong == 0, wrong << " wrong rows with up to " << most << " entries each");
}

/// `k` chooses the triangle and the placing.
template <class T, class Index = index_for<T>>
void check_sparse_solve(const context& ctx, random_source& random, extent k, extent most,
                        index_base base = base_for<T>) {
  const extent n = sized(900, 40);
  const bool upper = k % 2 == 1;
  const bool unit = k / 2 % 2 == 1;
  stored_rows<T> rows = random_rows<T>(random, n, n, most, !unit);
  if (unit)
    for (auto& row : rows)
      for (auto& entry : row) entry.second /= T(8);
  const csr_operand<T, Index> a(ctx, rows, n, base);
  const sparse_triangular_solver<T> solver(ctx, triangle_of(a.view, upper, unit));
  BOOST_TEST(solver.status().ok());

  const table b = random_table<T>(random, n, 1);
  const operand<T> on_b(ctx, b, nth_placing(k / 2 * 2));
  const operand<T> on_x(ctx, table(n, 1));
  solver.apply(on_b.vector(), on_x.vector());
  BOOST_TEST(on_b.is_unchanged());
  BOOST_TEST(product_error(to_table(rows, n).triangle(upper, unit), on_x.read(), b) <=
             rounding_bound<T>(most));
  solver.apply(on_b.vector());
  BOOST_TEST((on_b.read() == on_x.read()));
}

/// The rows must be diagonally dominant, so that the factors are well conditioned.
template <class T, class Index = index_for<T>>
void check_ilu(const context& ctx, random_source& random, const stored_rows<T>& rows,
               index_base base = base_for<T>) {
  const extent n = std::ssize(rows);
  const csr_operand<T, Index> a(ctx, rows, n, base);
  const std::vector<T> values = a.values.read();
  const ilu<T> m(ctx, a.view);
  BOOST_TEST(m.status().ok());
  const sparse_table lu = host_ilu(to_sparse_table(rows));
  BOOST_TEST(difference(to_sparse_table(rows_of(m.read())), lu) <= 32 * epsilon<T>);

  const std::vector<T> b = random.vector<T>(n);
  buffer<T> x(ctx, b);
  m.apply(x);
  const std::vector<number> expected = host_ilu_solve(lu, {b.begin(), b.end()});
  const std::vector<T> result = x.read();
  BOOST_TEST(problems::largest(problems::difference(expected, result)) <=
             32 * epsilon<T> * problems::largest(expected));
  BOOST_TEST((a.values.read() == values));
}

template <class T, class Index = index_for<T>>
void check_ic(const context& ctx, const stored_rows<T>& rows, index_base base = base_for<T>) {
  const csr_operand<T, Index> a(ctx, rows, std::ssize(rows), base);
  const ic<T> m(ctx, a.view);
  BOOST_TEST((m.status().ok() && m.shift() == 0));
  BOOST_TEST(difference(to_sparse_table(rows_of(m.read())), host_ic(to_sparse_table(rows))) <=
             32 * epsilon<T>);
}

}  // namespace clsolve::test
