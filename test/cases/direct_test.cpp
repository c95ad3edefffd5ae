#include "support/front_matrices.hpp"

namespace clsolve::test {
namespace {

/// Without refinement, which would hide an error in the factors.
template <class T>
void check_apply(const context& ctx, random_source& random, const direct_factors<T>& factors,
                 const table& a, extent columns, placing how) {
  const table x = random_table<T>(random, a.rows(), columns);
  const operand<T> on_b(ctx, product(a, x), how);
  const operand<T> on_x(ctx, table(a.rows(), columns), how);
  factors.apply(on_b.view(), on_x.view());
  BOOST_TEST(on_b.is_unchanged());
  BOOST_TEST(test_ratio<T>(on_x.read(), x, 1, norm_of(x)) < ratio_threshold);
}

template <class T>
direct_report check_solve(const context& ctx, const direct_factors<T>& factors, const table& a,
                          const table& x) {
  const operand<T> on_b(ctx, product(a, x));
  const operand<T> on_x(ctx, table(x.rows(), x.cols()), placing::rows);
  direct_report report = factors.solve(on_b.view(), on_x.view());
  BOOST_TEST(report.ok(), report.reason());
  BOOST_TEST(product_error(on_x.read(), identity(x.cols()), x) < 1000 * epsilon<T>);
  return report;
}

/// Entries from 1 to 2, so that each can be judged by its own size.
template <class T>
table solution_for(random_source& random, extent rows, extent cols) {
  return combination(0.25, random_table<T>(random, rows, cols), 1, filled(rows, cols, 1.5));
}

template <class T>
direct_factors<T> factors_of(const context& ctx, const table& a, const direct_options& o) {
  return direct_factors<T>(direct_analysis<T>(ctx, sparse<T>(a), o));
}

direct_report solve_for_ones(const context& ctx, const direct_factors<float>& factors) {
  const buffer<float> b(ctx, std::vector(factors.size(), 1.0F));
  buffer<float> x(ctx, factors.size());
  return factors.solve(b, x);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(direct, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(each_kind_solves_plain_transposed_and_adjoint, T, scalars) {
  if (!device_has<T>()) return;
  const context shared = with_shared_fronts(ctx.profile());
  extent k = 0;
  for (direct_options o : each_kind()) {
    // The fronts' own pivoting then has to find the blocks.
    o.match = false;
    const table a = coupled_grid<T>(random, sized(13, 3), o);
    const direct_factors<T> factors = factors_of<T>(k % 2 == 0 ? ctx : shared, a, o);
    BOOST_TEST((factors.status().ok() && factors.boosted_pivots() == 0));
    check_apply(ctx, random, factors, a, 1, nth_placing(k));
    check_apply(ctx, random, factors.transposed(), a.transposed(), sized(27, 5),
                nth_placing(k + 1));
    // As between cases, Oclgrind needs a fresh workspace.
    if (tiny()) (k % 2 == 0 ? ctx : shared).release_workspace();
    (void)check_solve(ctx, factors.adjoint(), a.apply(operation::adjoint),
                      solution_for<T>(random, a.rows(), 2));
    if (o.kind != factorization::lu && o.mirror == mirroring::hermitian)
      BOOST_TEST(factors.inertia().negative() == (k == 0 ? 0 : a.rows() / 2));
    ++k;
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fronts_of_several_panels, T, scalars) {
  if (!device_has<T>()) return;
  for (direct_options o : each_kind()) {
    // Two dense blocks that meet in the last rows.
    const extent half = sized(140, 6);
    const extent n = 2 * half + sized(30, 4);
    table a = coupled_grid<T>(random, sized(18, 4), o).block(n, n);
    for (extent j = 0; j < n; ++j)
      for (extent i = j + 2 - j % 2; i < n; ++i)
        a(i, j) = a(j, i) =
            j < half && i >= half && i < 2 * half ? 0 : (random.below(8) + 1) / 64.0L;
    o.ordering = ordering::natural;
    o.match = false;
    const direct_factors<T> factors = factors_of<T>(with_shared_fronts(ctx.profile()), a, o);
    check_apply(ctx, random, factors, a, 1, placing::columns);
    check_apply(ctx, random, factors.transposed(), a.transposed(), sized(14, 4), placing::rows);
  }
}

BOOST_AUTO_TEST_CASE(the_factors_may_need_several_buffers) {
  const table a = coupled_grid<float>(random, sized(20, 5), {});
  const direct_options o{.match = false};
  const extent kib = direct_analysis<float>(ctx, sparse<float>(a), o).entries() * 4 / 1024;
  const direct_factors<float> factors =
      factors_of<float>(with_shared_fronts(ctx.profile(), kib - kib / 4), a, o);
  check_apply(ctx, random, factors, a, 1, placing::columns);
  if (tiny()) return;
  check_throws([&] { factors_of<float>(with_shared_fronts(ctx.profile(), kib / 9), a, o); },
               "cannot be cut into 8 buffers", error_code::out_of_memory);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(one_triangle_of_a_view_as_it_is_stored_and_new_values, T, scalars) {
  if (!device_has<T>()) return;
  const direct_options o{.kind = factorization::ldl};
  const table a = coupled_grid<T>(random, sized(9, 3), o);
  const auto stored = [&](const table& of) {
    stored_rows<T> rows = rows_of(sparse<T>(of.triangle(type_number<T> % 2 == 0, false)));
    for (auto& row : rows) {
      if (row.empty()) continue;
      row[0].second /= T(2);
      row.push_back(row[0]);
    }
    return csr_operand<T, index_for<T>>(ctx, rows, a.rows(), base_for<T>);
  };
  const auto first = stored(a);
  direct_factors<T> factors(direct_analysis<T>(ctx, first.view, o));
  (void)check_solve(ctx, factors, a, solution_for<T>(random, a.rows(), 1));

  // The scaling follows values of quite another size.
  const table other = multiple(-0x1p-60L, a);
  const auto second = stored(other);
  factors.refresh(second.values);
  BOOST_TEST(factors.boosted_pivots() == 0);
  (void)check_solve(ctx, factors, other, solution_for<T>(random, a.rows(), 1));
}

BOOST_AUTO_TEST_CASE(a_matching_finds_the_pivots_of_a_badly_scaled_matrix) {
  for (const direct_options& o : {direct_options{}, direct_options{.kind = factorization::ldl}}) {
    // [H C^T; C 0], where each constraint is a leaf that minimum degree would take first.
    const table h = coupled_grid<float>(random, sized(10, 3), each_kind()[0]);
    const extent n = h.rows();
    table a(n + n / 2, n + n / 2);
    for (extent j = 0; j < n; ++j) {
      for (extent i = 0; i < n; ++i) a(i, j) = h(i, j);
      if (j % 2 == 0) a(n + j / 2, j) = a(j, n + j / 2) = 32;
    }
    table x = solution_for<float>(random, a.rows(), 1);
    for (extent i = 0; i < a.rows(); ++i) {
      const long double unit = std::exp2(static_cast<long double>(random.below(41) - 20));
      x(i, 0) /= unit;
      for (extent j = 0; j < a.rows(); ++j) a(i, j) *= unit;
      for (extent j = 0; j < a.rows(); ++j) a(j, i) *= unit;
    }
    const direct_factors<float> factors = factors_of<float>(ctx, a, o);
    BOOST_TEST(factors.boosted_pivots() == 0);
    (void)check_solve(ctx, factors, a, x);
    if (o.kind == factorization::ldl) BOOST_TEST(factors.inertia().negative() == n / 2);
  }
}

BOOST_AUTO_TEST_CASE(a_zero_diagonal_throughout_takes_pairs_and_an_odd_cycle) {
  // A triangle, with eigenvalues 2, -1 and -1, and a path of six, with three of each sign.
  table a(9, 9);
  for (extent i = 0; i < 8; ++i) a(i, i + 1) = a(i + 1, i) = i == 2 ? 0 : 1;
  a(0, 2) = a(2, 0) = 1;
  const direct_factors<float> factors = factors_of<float>(ctx, a, {.kind = factorization::ldl});
  BOOST_TEST(factors.boosted_pivots() == 0);
  (void)check_solve(ctx, factors, a, solution_for<float>(random, 9, 1));
  BOOST_TEST(factors.inertia().negative() == 5);
}

using doubles = std::tuple<double, std::complex<double>>;

BOOST_AUTO_TEST_CASE_TEMPLATE(single_factors_are_refined_to_double, T, doubles) {
  if (!device_has<T>()) return;
  const direct_options o{.single_precision = true};
  // Its entries are far outside a float's range.
  const table a = multiple(0x1p400L, coupled_grid<T>(random, sized(12, 3), o));
  const direct_factors<T> factors = factors_of<T>(ctx, a, o);
  BOOST_TEST(check_solve(ctx, factors, a, solution_for<T>(random, a.rows(), 1)).refinements() > 0);
  BOOST_TEST(factors.bytes() < direct_analysis<T>(ctx, sparse<T>(a)).peak_bytes());
}

BOOST_AUTO_TEST_CASE(what_went_wrong_is_never_reported_as_good) {
  const table indefinite{{4, 1, 0}, {1, 4, 0}, {0, 0, -1}};
  const auto cholesky = factors_of<float>(ctx, indefinite, {.kind = factorization::cholesky});
  BOOST_TEST((cholesky.status().fault() == pivot_fault::not_positive));
  BOOST_TEST(cholesky.status().row() == 2);
  BOOST_TEST(solve_for_ones(ctx, cholesky).reason().ends_with("is not positive"));

  const table singular{{1, -1, 0}, {-1, 2, -1}, {0, -1, 1}};
  for (const factorization kind : {factorization::ldl, factorization::lu}) {
    direct_factors<float> factors = factors_of<float>(ctx, singular, {.kind = kind});
    BOOST_TEST(factors.boosted_pivots() == 1);
    BOOST_TEST(!solve_for_ones(ctx, factors).ok());
    if (kind == factorization::ldl) {
      const inertia_report signs = factors.inertia();
      BOOST_TEST((signs.positive() == 2 && signs.zero() == 1));
    }
    const buffer<float> values(ctx, {2, -1, -1, 2, -1, -1, not_a_number<float>()});
    factors.refresh(values);
    BOOST_TEST((factors.status().fault() == pivot_fault::not_finite));
    BOOST_TEST(
        (factors_of<float>(ctx, singular, {.kind = kind, .pivot_tolerance = 0}).status().fault() ==
         pivot_fault::zero_pivot));
  }

  // Values that are no longer symmetric are solved as they are, or not at all.
  auto symmetric = factors_of<float>(ctx, {{2, 1}, {1, 2}}, {.kind = factorization::cholesky});
  const buffer<float> lopsided(ctx, {2, 9, 1, 2});
  symmetric.refresh(lopsided);
  const buffer<float> b(ctx, {11, 3});
  buffer<float> x(ctx, 2);
  BOOST_TEST((!symmetric.solve(b, x).ok() || x.read() == std::vector<float>{1, 1}));
}

BOOST_AUTO_TEST_CASE(a_large_unknown_does_not_hide_the_error_of_a_small_one) {
  if (!device_has<double>()) return;
  const table a{{1, 0}, {0, 0.7}};
  (void)check_solve(ctx, factors_of<double>(ctx, a, {.single_precision = true}), a,
                    {{0x1p60L}, {1}});
}

BOOST_AUTO_TEST_CASE(empty_and_diagonal_matrices) {
  const auto empty = factors_of<float>(ctx, table(0, 0), {.kind = factorization::ldl});
  BOOST_TEST((solve_for_ones(ctx, empty).ok() && empty.inertia().positive() == 0));
  const table a = multiple(-4, identity(5));
  check_apply(ctx, random, factors_of<float>(ctx, a, {}), a, 1, placing::backwards);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
