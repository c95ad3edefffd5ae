#include "support/operand.hpp"

// Sparse least squares, on problems whose shortest solutions are known exactly.

namespace clsolve::test {
namespace {

const sparse_least_squares_options never_dense{.dense_limit = 0};

template <class T>
host_matrix<T> sparse_copy_of(const table& a) {
  std::vector<triplet<T>> entries;
  for (std::int32_t i = 0; i < a.rows(); ++i)
    for (std::int32_t j = 0; j < a.cols(); ++j)
      if (a(i, j) != number()) entries.push_back({i, j, narrow<T>(a(i, j))});
  return host_matrix<T>::sparse(a.rows(), a.cols(), entries);
}

template <class T>
table small_integers(random_source& random, extent rows, extent cols) {
  table a = random_table<T>(random, rows, cols);
  for (extent i = 0; i < rows; ++i)
    for (extent j = 0; j < cols; ++j)
      a(i, j) = {std::round(8 * a(i, j).real()), std::round(8 * a(i, j).imag())};
  return a;
}

/// b is A x plus a residual that is orthogonal to the range of A, and x is in the range of A^H.
struct exact_fit {
  table a;
  table x;
  table residual;
  extent rank;
};

/// The differences round `count` rings of `each` vertices, with a rank of one less in each ring.
/// With `anchored`, a first column of another size leaves no null vector.
template <class T>
table rings(extent count, extent each, bool anchored = false) {
  const number unit(narrow<T>({1, 2}));
  table a(count * each, count * each);
  for (extent i = 0; i < a.rows(); ++i) {
    a(i, i) = anchored && i % each == 0 ? 3.0L * unit : unit;
    a(i, i - i % each + (i + 1) % each) = -unit;
  }
  return a;
}

/// A is F over F, and the halves of the residual are opposite.
template <class T>
exact_fit stacked_fit(random_source& random, const table& f, extent rank) {
  const table noise = small_integers<T>(random, f.rows(), 2);
  exact_fit fit{table(2 * f.rows(), f.cols()),
                product(f.apply(operation::adjoint), small_integers<T>(random, f.rows(), 2)),
                table(2 * f.rows(), 2), rank};
  for (extent i = 0; i < fit.a.rows(); ++i) {
    for (extent j = 0; j < f.cols(); ++j) fit.a(i, j) = f(i % f.rows(), j);
    for (extent j = 0; j < 2; ++j)
      fit.residual(i, j) = noise(i % f.rows(), j) * (i < f.rows() ? 1.0L : -1.0L);
  }
  return fit;
}

/// A is F beside F. Each element of the residual is `off`.
template <class T>
exact_fit wide_fit(random_source& random, const table& f, extent rank, number off) {
  const table a = stacked_fit<T>(random, f.transposed(), rank).a.transposed();
  return {a, product(a.apply(operation::adjoint), small_integers<T>(random, a.rows(), 2)),
          filled(a.rows(), 2, off), rank};
}

template <class T>
least_squares_report check_sparse_fit(const context& ctx, const exact_fit& fit,
                                      placing how = placing::columns,
                                      const sparse_least_squares_options& options = never_dense) {
  BOOST_TEST_INFO_SCOPE(fit.a.rows()
                        << " by " << fit.a.cols() << ", rank " << fit.rank << ", " << how);
  const table b = combination(1, product(fit.a, fit.x), 1, fit.residual);
  const operand<T> on_b(ctx, b, how);
  const operand<T> on_x(ctx, filled(fit.a.cols(), 2, not_a_number<double>()), how);
  least_squares_report report =
      sparse_least_squares(ctx, sparse_copy_of<T>(fit.a), on_b.view(), on_x.view(), options);
  BOOST_TEST(report.ok(), report.message());
  BOOST_TEST(report.rank() == fit.rank);
  BOOST_TEST(test_ratio<T>(on_x.read(), fit.x, 1, norm_of(fit.x)) <
             ratio_threshold + 10 * report.forward_error() / epsilon<T>);
  const table squares = product(fit.residual.apply(operation::adjoint), fit.residual);
  BOOST_TEST(std::abs(report.residual_norms().at(1) - std::sqrt(squares(1, 1).real())) <=
             30 * epsilon<T> * norm_of(b));
  BOOST_TEST(on_b.is_unchanged());
  return report;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(qr, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(sparse_fits_of_any_shape_and_rank, T, scalars) {
  if (!device_has<T>()) return;
  const extent each = sized(13, 3);
  const table regular = rings<T>(2, each, true);
  const placing how = nth_placing(type_number<T>);
  const least_squares_report report =
      check_sparse_fit<T>(ctx, stacked_fit<T>(random, regular, 2 * each), how);
  BOOST_TEST((!report.used_qr() && report.reciprocal_condition() > 1e-3));
  (void)check_sparse_fit<T>(ctx, wide_fit<T>(random, rings<T>(2, each), 2 * each - 2, 3), how);
  if (tiny()) return;
  (void)check_sparse_fit<T>(ctx, wide_fit<T>(random, regular, 2 * each, 0));
  BOOST_TEST(check_sparse_fit<T>(ctx, stacked_fit<T>(random, rings<T>(5, each), 5 * each - 5))
                 .reciprocal_condition() < 30 * epsilon<T>);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sparse_fits_in_any_units, T, scalars) {
  if (!device_has<T>() || tiny()) return;
  constexpr extent n = 12;
  const exact_fit plain = stacked_fit<T>(random, rings<T>(1, n, true), n);
  const auto graded = [](extent k) {
    return std::exp2(-std::round(k % n * 0.06L * std::numeric_limits<real_of<T>>::digits));
  };
  // With a residual in the heavy rows, their rounding would decide x.
  exact_fit by_rows{plain.a, plain.x, table(2 * n, 2), n};
  exact_fit by_columns = plain;
  for (extent i = 0; i < 2 * n; ++i) {
    for (extent j = 0; j < n; ++j) {
      by_rows.a(i, j) *= graded(i);
      by_columns.a(i, j) *= graded(j);
    }
    for (extent j = 0; j < 2 && i < n; ++j) by_columns.x(i, j) /= graded(i);
  }
  (void)check_sparse_fit<T>(ctx, by_rows);
  (void)check_sparse_fit<T>(ctx, by_columns);
  for (const long double scale : {extreme_scales<T>()[1], extreme_scales<T>()[2] * 0x1p-12L})
    (void)check_sparse_fit<T>(
        ctx, {multiple(scale, plain.a), plain.x, multiple(scale, plain.residual), n});
}

// Lauchli's matrix has a T^H T that is singular to working precision.
BOOST_AUTO_TEST_CASE_TEMPLATE(a_sparse_fit_beyond_the_normal_equations, T, scalars) {
  if (!device_has<T>() || tiny()) return;
  constexpr extent n = 6;
  table f(n + 1, n);
  for (extent j = 0; j < n; ++j) {
    f(0, j) = 1;
    f(j + 1, j) = sizeof(real_of<T>) == 4 ? 0x1p-15L : 0x1p-36L;
  }
  const exact_fit fit{f, small_integers<T>(random, n, 2), table(n + 1, 2), n};
  BOOST_TEST(check_sparse_fit<T>(ctx, fit).reciprocal_condition() < std::sqrt(epsilon<T>));
}

BOOST_AUTO_TEST_CASE(a_coarse_rank_tolerance_goes_on_to_qr) {
  const host_matrix<float> a = sparse_copy_of<float>({{1, 1}, {1, 1.01L}, {1, 0.99L}});
  const buffer<float> b(ctx, std::vector<float>{2, 2, 2});
  buffer<float> x(ctx, 2);
  const least_squares_report report = sparse_least_squares(ctx, a, b, x, {.rank_tolerance = 0.05});
  BOOST_TEST((report.used_qr() && report.rank() == 1));
  for (const float value : x.read()) BOOST_TEST(std::abs(value - 1) < 1e-3F);
}

BOOST_AUTO_TEST_CASE(many_null_vectors_are_found_within_the_dense_limit) {
  if (tiny()) return;
  const table f = rings<float>(260, 2);
  for (const exact_fit& fit :
       {stacked_fit<float>(random, f, 260), wide_fit<float>(random, f, 260, 3)}) {
    BOOST_TEST(!check_sparse_fit<float>(ctx, fit, placing::columns, {}).used_qr());
    const operand<float> b(ctx, combination(1, product(fit.a, fit.x), 1, fit.residual));
    const operand<float> x(ctx, fit.x);
    const least_squares_report report =
        sparse_least_squares(ctx, sparse_copy_of<float>(fit.a), b.view(), x.view(), never_dense);
    BOOST_TEST((!report.ok() && !report.used_qr()));
  }
}

BOOST_AUTO_TEST_CASE(a_sparse_fit_far_too_large_to_be_dense) {
  if (tiny()) return;
  // Each unknown is measured twice, one too high and one too low.
  constexpr std::int32_t n = 100000;
  std::vector<triplet<float>> entries;
  std::vector<float> values;
  std::vector<float> expected;
  for (std::int32_t j = 0; j < n; ++j) {
    expected.push_back(static_cast<float>(1 + j % 7));
    for (const std::int32_t k : {0, 1}) {
      entries.push_back({2 * j + k, j, 2});
      values.push_back(2 * expected.back() + (k == 0 ? 1.0F : -1.0F));
    }
  }
  const csr_matrix<float> a(ctx, host_matrix<float>::sparse(2 * extent{n}, n, entries));
  const buffer<float> b(ctx, values);
  buffer<float> x(ctx, n);
  const least_squares_report report = sparse_least_squares(ctx, a.view(), b, x);
  BOOST_TEST((report.ok() && !report.used_qr() && report.rank() == n && x.read() == expected));
  check_throws([&] { (void)sparse_least_squares(ctx, a.view(), b, x, {.memory_limit = 6000000}); },
               "", error_code::out_of_memory);
  BOOST_TEST((x.read() == expected));
}

BOOST_AUTO_TEST_CASE(a_cancelled_sparse_fit_leaves_x_as_it_was) {
  if (tiny()) return;
  const exact_fit fit = stacked_fit<float>(random, rings<float>(2, 5), 8);
  const operand<float> b(ctx, product(fit.a, fit.x));
  const operand<float> x(ctx, filled(fit.a.cols(), 2, 7));
  int calls = 0;
  const auto count = [&](direct_phase, double) { return ++calls > 0; };
  (void)check_sparse_fit<float>(ctx, fit, placing::columns, {.progress = count});
  BOOST_TEST(calls > 3);
  for (const int last : {1, calls}) {
    int made = 0;
    const auto stop = [&](direct_phase, double) { return ++made < last; };
    check_throws(
        [&] {
          (void)sparse_least_squares(ctx, sparse_copy_of<float>(fit.a), b.view(), x.view(),
                                     {.progress = stop});
        },
        "", error_code::cancelled);
  }
  BOOST_TEST(x.is_unchanged());
}

BOOST_AUTO_TEST_CASE(zero_empty_and_non_finite_sparse_fits) {
  const auto fit = [&](const table& a, number of_b, const table& expected) {
    const operand<float> x(ctx, filled(a.cols(), 1, 7));
    least_squares_report report =
        sparse_least_squares(ctx, sparse_copy_of<float>(a),
                             operand<float>(ctx, filled(a.rows(), 1, of_b)).view(), x.view());
    BOOST_TEST((report.ok() ? x.read() == expected : std::isnan(x.read()(0, 0).real())));
    BOOST_TEST(!report.used_qr());
    return report;
  };
  for (const extent cols : {0, 2, 6}) {
    const least_squares_report report = fit(table(4, cols), 1, table(cols, 1));
    BOOST_TEST((report.ok() && report.rank() == 0 && report.residual_norms().at(0) == 2));
  }
  BOOST_TEST(fit(table(0, 3), 1, table(3, 1)).residual_norms().at(0) == 0);
  table a{{0, 2, 0}, {0, 0, 0}, {0, 0, 4}, {0, 2, 0}};
  BOOST_TEST(fit(a, 4, {{0}, {2}, {1}}).rank() == 2);
  BOOST_TEST(fit(a, 0, table(3, 1)).rank() == 2);
  BOOST_TEST(fit(a, HUGE_VALL, a).message().starts_with("column 0 of B is NaN or infinite"));
  a(3, 1) = not_a_number<long double>();
  BOOST_TEST(fit(a, 1, a).message().starts_with("column 1 of A is NaN or infinite"));
  BOOST_TEST(fit(a.transposed(), 1, a).message(index_base::one).starts_with("row 2 of A is NaN"));
}

BOOST_AUTO_TEST_CASE(misuse_of_a_sparse_fit_is_refused_before_anything_is_written) {
  const host_matrix<float> a = sparse_copy_of<float>(identity(3));
  const operand<float> b(ctx, filled(3, 1, 1));
  const operand<float> x(ctx, filled(3, 1, 1));
  const auto refused = [&](const matrix_view<float>& to, const sparse_least_squares_options& with,
                           std::string_view part) {
    check_throws([&] { (void)sparse_least_squares(ctx, a, b.view(), to, with); }, part);
  };
  refused(x.view().transposed(), {}, "do not fit");
  refused(b.view(), {}, "B and X");
  refused(x.view(), {.rank_tolerance = -1}, "zero or more");
  refused(x.view(), {.dense_limit = -1}, "cannot be negative");
  refused(x.view(), {.memory_limit = -1}, "cannot be negative");
  BOOST_TEST((x.is_unchanged() && b.is_unchanged()));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
