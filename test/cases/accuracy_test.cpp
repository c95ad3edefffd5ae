#include "support/batch_operand.hpp"
#include "support/generated.hpp"

// LAPACK's scaled residual tests on its kinds of matrices, alone and as members of a batch.

namespace clsolve::test {
namespace {

constexpr double threshold = 30;

struct kind {
  std::string name;
  table a;
};

template <class T>
std::vector<kind> kinds(random_source& random, extent n, bool definite) {
  const auto with = [&](long double condition) {
    return with_condition(random, n, condition, is_complex<T>, definite);
  };
  // As in LAPACK. A definite matrix needs the margin to stay so when it is rounded.
  const long double worst = (definite ? 0.1L : 1) / epsilon<T>;
  const long double small = std::numeric_limits<real_of<T>>::min() / epsilon<T> / 2;
  const long double step = std::pow(epsilon<T>, 1.0L / n);
  std::vector<kind> all{{"well conditioned", with(2)},
                        {"condition 1 / sqrt(eps)", with(std::sqrt(worst))},
                        {"condition 1 / eps", with(worst)},
                        {"graded", scaled(with(2), 1, step, definite ? step : 1 / step)},
                        {"near underflow", scaled(with(2), small)},
                        {"near overflow", scaled(with(2), 1 / small)}};
  if (!definite) all.push_back({"random", random_table<T>(random, n, n)});
  for (kind& k : all) k.a = rounded<T>(k.a);
  return all;
}

/// Runs `check` on each kind, in a batch of one and of two.
template <class T>
void for_each_kind(random_source& random, bool definite,
                   const std::function<void(const table&, extent)>& check) {
  if (!device_has<T>()) return;
  for (const extent n : {5, 16, 75})
    for (const kind& k : kinds<T>(random, n, definite))
      for (const extent count : {1, 2})
        BOOST_TEST_CONTEXT(k.name << ", n " << n << ", count " << count) { check(k.a, count); }
}

/// Makes B from a random X, solves, and checks the residual.
template <class T>
void check_solve(const context& ctx, random_source& random, const table& a, extent count,
                 const std::function<void(const matrix_view<T>&)>& solve) {
  for (const extent width : {1, 5}) {
    const table b = rounded<T>(times(a, random_table<T>(random, a.rows(), width)));
    const batch_operand<T> x(ctx, std::vector(count, b), batching::packed);
    solve(x.view());
    BOOST_TEST(lapack_ratio(a, x.read().back(), b, epsilon<T>) < threshold);
  }
}

template <class T>
struct lu_of {
  lu_of(const context& ctx, const table& a, extent count)
      : factors(ctx, std::vector(count, a), batching::packed),
        swaps(ctx, a.rows() * count),
        status(lu_factor(ctx, factors.view(), swaps)) {
    table permuted = a;
    const std::vector<std::int32_t> list = swaps.read();
    for (extent k = 0; k < a.rows(); ++k) permuted.swap_rows(k, list[k]);
    const table lu = factors.read().front();
    BOOST_TEST(lapack_factor_ratio(lu.triangle(false, true), lu.triangle(true, false), permuted,
                                   epsilon<T>) < threshold);
  }

  batch_operand<T> factors;
  buffer<std::int32_t> swaps;
  pivot_status status;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(accuracy, on_device)

// The factor U is as ill-conditioned as A, which makes it the test of the triangular solve.
BOOST_AUTO_TEST_CASE_TEMPLATE(lu_and_triangular_solves, T, scalars) {
  for_each_kind<T>(random, false, [&](const table& a, extent count) {
    const lu_of<T> lu(ctx, a, count);
    if (lu.status.fault() == pivot_fault::zero_pivot) {
      BOOST_TEST(host_reciprocal_condition(a) < 4 * epsilon<T>);
      return;
    }
    for (const operation op : {operation::plain, operation::adjoint})
      check_solve<T>(ctx, random, a.apply(op), count,
                     [&](const auto& x) { lu_solve(ctx, lu.factors.view(), lu.swaps, x, op); });
    check_solve<T>(ctx, random, lu.factors.read().back().triangle(true, false), count,
                   [&](const auto& x) { triangular_solve(ctx, lu.factors.view().upper(), x); });
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(cholesky_and_its_solve, T, scalars) {
  for_each_kind<T>(random, true, [&](const table& a, extent count) {
    const batch_operand<T> factor(ctx, std::vector(count, a), batching::packed);
    BOOST_TEST(cholesky_factor(ctx, factor.view().lower()).ok());
    const table l = factor.read().back().triangle(false, false);
    BOOST_TEST(lapack_factor_ratio(l, l.apply(operation::adjoint), a, epsilon<T>) < threshold);
    check_solve<T>(ctx, random, a, count,
                   [&](const auto& x) { cholesky_solve(ctx, factor.view().lower(), x); });
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(singular_matrices, T, scalars) {
  if (!device_has<T>()) return;
  for (const extent n : {16, 75}) {
    for (const auto& [first, last] : {std::pair<extent, extent>{0, 1}, {n - 1, n}, {n / 2, n}}) {
      table a = rounded<T>(with_condition(random, n, 2, is_complex<T>, true));
      for (extent j = first; j < last; ++j)
        for (extent i = 0; i < n; ++i) a(i, j) = a(j, i) = 0;
      for (const extent count : {1, 2}) {
        BOOST_TEST(lu_of<T>(ctx, a, count).status.row(count - 1) == first);
        const batch_operand<T> definite(ctx, std::vector(count, a), batching::packed);
        BOOST_TEST(cholesky_factor(ctx, definite.view().lower()).row(count - 1) == first);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(mixed_precision) {
  for_each_kind<double>(random, false, [&](const table& a, extent count) {
    if (count > 1) return;
    // Rounding can leave a matrix of condition 1 / eps with a pivot of exactly zero.
    if (lu_of<double>(ctx, a, 1).status.fault() == pivot_fault::zero_pivot) {
      BOOST_TEST(host_reciprocal_condition(a) < 4 * epsilon<double>);
      return;
    }
    const operand<double> on_a(ctx, a);
    check_solve<double>(ctx, random, a, 1, [&](const matrix_view<double>& x) {
      const operand<double> b(ctx, table(x.rows(), x.cols()));
      copy(ctx, x, b.view());
      const mixed_report report = mixed_solve(ctx, on_a.view(), b.view(), x);
      BOOST_TEST((report.ok() || (report.outcome() == solve_outcome::ill_conditioned &&
                                  host_reciprocal_condition(a) < 10 * epsilon<double>)),
                 report.message());
    });
  });
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
