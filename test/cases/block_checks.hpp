#pragma once

#include "support/sparse.hpp"

// Each runs one operation on a matrix of blocks, and checks it against dense algebra on the host.

namespace clsolve::test {

/// A dense matrix that is zero outside a random pattern of blocks, and its arrays as a caller might
/// store them: unsorted, and with duplicates.
template <class T>
struct block_operand {
  /// Its diagonal blocks dominate, and unless it is `hermitian` they need pivoting.
  block_operand(const context& ctx, random_source& random, extent block_rows, int block_size,
                layout order, bool hermitian)
      : size(block_size),
        whole(block_rows * size, block_rows * size),
        present(block_rows, block_rows),
        pattern(ctx, choose(random, hermitian), block_rows, base_for<T>),
        values(ctx, stored(order)),
        view(bsr_view<T>::wrap(ctx, block_rows, block_rows, block_size, pattern.offsets,
                               pattern.columns, values, order, base_for<T>)) {}

  extent size;
  table whole;
  /// How often each block is stored.
  table present;
  stored_rows<T> rows;
  csr_operand<T, index_for<T>> pattern;
  buffer<T> values;
  bsr_view<T> view;

 private:
  const stored_rows<T>& choose(random_source& random, bool hermitian) {
    const extent count = present.rows();
    rows = hermitian ? random_hermitian<T>(random, count, 6)
                     : random_rows<T>(random, count, count, 5, true);
    for (extent i = 0; i < count; ++i)
      for (const auto& entry : rows[i]) present(i, entry.first) += 1;
    const extent n = whole.rows();
    const table entries = random_table<T>(random, n, n);
    for (extent i = 0; i < n; ++i) {
      for (extent j = 0; j < n; ++j) {
        const number one = hermitian && j > i ? std::conj(entries(j, i)) : entries(i, j);
        whole(i, j) = present(i / size, j / size) == number() ? 0 : one;
      }
      whole(i, hermitian ? i : i - i % size + (i + 1) % size) =
          static_cast<long double>(3 * size * std::ssize(rows[i / size]));
    }
    return rows;
  }

  std::vector<T> stored(layout order) const {
    std::vector<T> all;
    for (extent i = 0; i < present.rows(); ++i) {
      for (const auto& [j, unused] : rows[i]) {
        for (extent k = 0; k < size * size; ++k) {
          const extent r = order == layout::row_major ? k / size : k % size;
          const extent c = order == layout::row_major ? k % size : k / size;
          all.push_back(narrow<T>(whole(i * size + r, j * size + c) / present(i, j)));
        }
      }
    }
    return all;
  }
};

/// The product of the factors of scalar ILU0 on the kept blocks, with no pivoting. That is block
/// ILU0's too, in whatever order the rows of each block are taken.
inline table product_of_factors(table a, const table& kept, extent size) {
  const extent n = a.rows();
  for (extent i = 0; i < n; ++i)
    for (extent j = 0; j < n; ++j) a(i, j) *= kept(i / size, j / size) == number() ? 0 : 1;
  for (extent k = 0; k < n; ++k) {
    for (extent i = k + 1; i < n; ++i) {
      if (a(i, k) == number()) continue;
      a(i, k) /= a(k, k);
      for (extent j = k + 1; j < n; ++j)
        if (kept(i / size, j / size) != number()) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return product(a.triangle(false, true), a.triangle(true, false));
}

template <class T>
void check_block_product(const context& ctx, random_source& random, const block_operand<T>& a) {
  const extent n = a.whole.rows();
  const table x = random_table<T>(random, n, 1);
  const table y = random_table<T>(random, n, 1);
  const T alpha = random.scalar<T>();
  const operand<T> on_x(ctx, x, placing::strided);
  for (const T beta : {T(), random.scalar<T>()}) {
    const operand<T> on_y(ctx, beta == T() ? filled(n, 1, not_a_number<double>()) : y,
                          placing::backwards);
    multiply(ctx, alpha, a.view, on_x.vector(), beta, on_y.vector());
    const table expected = combination(number(alpha), product(a.whole, x), number(beta), y);
    BOOST_TEST(test_ratio<T>(on_y.read(), expected, 1, norm_of(expected)) <= ratio_threshold);
  }
}

template <class T>
void check_inverse_of(const context& ctx, random_source& random, const any_preconditioner<T>& m,
                      const table& expected, placing how) {
  BOOST_TEST(m.status().ok());
  const table x = random_table<T>(random, expected.rows(), sized(2, 1));
  const operand<T> b(ctx, product(expected, x), how);
  m.apply(b.view());
  BOOST_TEST(test_ratio<T>(b.read(), x, 1, norm_of(x)) <= ratio_threshold);
}

template <class T>
void check_blocks(const context& ctx, random_source& random, int size, layout order) {
  const extent count = sized(150 / size, 4);
  const block_operand<T> a(ctx, random, count, size, order, false);
  check_block_product(ctx, random, a);
  check_inverse_of(ctx, random, block_jacobi<T>(ctx, a.view),
                   product_of_factors(a.whole, identity(count), size), placing::rows);
  check_inverse_of(ctx, random, block_ilu<T>(ctx, a.view),
                   product_of_factors(a.whole, a.present, size), placing::columns);
  const block_operand<T> h(ctx, random, count, size, order, true);
  check_inverse_of(ctx, random, block_ic<T>(ctx, h.view).transposed(),
                   product_of_factors(h.whole, h.present, size).transposed(), placing::columns);
}

}  // namespace clsolve::test
