#pragma once

#include "support/factor_checks.hpp"

// Each runs one dense operation on random operands, and checks its backward error.

namespace clsolve::test {

struct solve_variant {
  extent n;
  extent count;
  bool upper = false;
  bool unit = false;
  operation op = operation::plain;
  bool right = false;
  placing a_placing = placing::columns;
  placing b_placing = placing::columns;
};

template <class T>
void check_triangular_solve(const context& ctx, random_source& random, const solve_variant& v) {
  BOOST_TEST_CONTEXT("n " << v.n << ", count " << v.count << ", upper " << v.upper << ", unit "
                          << v.unit << ", op " << static_cast<int>(v.op) << ", right " << v.right
                          << ", A " << v.a_placing << ", B " << v.b_placing) {
    const table full = random_triangles<T>(random, v.n);
    const table b =
        v.right ? random_table<T>(random, v.count, v.n) : random_table<T>(random, v.n, v.count);
    const number nan = not_a_number<double>();
    const operand<T> on_a(ctx, full.triangle(v.upper, v.unit, nan, nan), v.a_placing);
    const operand<T> on_b(ctx, b, v.b_placing);
    const auto view = operated(v.op, triangle_of(on_a.view(), v.upper, v.unit));
    const table a = full.triangle(v.upper, v.unit).apply(v.op);
    if (v.right) {
      triangular_solve_right(ctx, view, on_b.view());
      BOOST_TEST(product_error(on_b.read(), a, b) <= rounding_bound<T>(v.n));
    } else {
      triangular_solve(ctx, view, on_b.view());
      BOOST_TEST(product_error(a, on_b.read(), b) <= rounding_bound<T>(v.n));
    }
    BOOST_TEST(on_a.is_unchanged());
  }
}

/// Variant `k` of the 24 triangles, operations and sides.
inline solve_variant nth_variant(extent k, extent n, extent count) {
  return {n, count, k % 2 == 1, k / 2 % 2 == 1, static_cast<operation>(k / 4 % 3), k / 12 % 2 == 1};
}

template <class T>
struct factored {
  factored(const context& ctx, const table& a, placing how)
      : lu(ctx, a, how),
        swaps(ctx, std::min(a.rows(), a.cols())),
        status(lu_factor(ctx, lu.view(), swaps)) {}

  void check_against(table a) const { check_lu<T>(std::move(a), lu.read(), swaps.read()); }

  operand<T> lu;
  buffer<std::int32_t> swaps;
  pivot_status status;
};

template <class T>
void check_random_lu(const context& ctx, random_source& random, extent rows, extent cols,
                     placing how) {
  BOOST_TEST_CONTEXT(rows << " by " << cols << ", " << how) {
    const table a = random_regular<T>(random, rows, cols);
    const factored<T> f(ctx, a, how);
    BOOST_TEST(f.status.ok());
    f.check_against(a);
  }
}

template <class T>
void check_random_cholesky(const context& ctx, random_source& random, extent n, bool upper,
                           placing how) {
  BOOST_TEST_CONTEXT("n " << n << ", upper " << upper << ", " << how) {
    // The other triangle holds a number, since NaN would survive being updated.
    const table a = random_definite<T>(random, n);
    const operand<T> on_a(ctx, a.triangle(upper, false, 1e30F), how);
    const auto view = triangle_of(on_a.view(), upper, false);
    BOOST_TEST(cholesky_factor(ctx, view).ok());
    const table factor = on_a.read();
    check_cholesky<T>(a, factor, upper);
    BOOST_TEST((factor == factor.triangle(upper, false, 1e30F)));

    const table b = random_table<T>(random, n, n % 2 == 0 ? 1 : 5);
    const operand<T> x(ctx, b);
    cholesky_solve(ctx, view, x.view());
    BOOST_TEST(scaled_residual(a, x.read(), b) <= residual_bound<T>);
  }
}

}  // namespace clsolve::test
