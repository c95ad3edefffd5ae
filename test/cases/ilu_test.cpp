#include "cases/sparse_checks.hpp"
#include "support/driver_calls.hpp"

#include "problems/residual.hpp"

#include <ranges>

namespace clsolve::test {
namespace {

/// Row and column `hub` are full, and the rest is tridiagonal.
stored_rows<float> arrow(extent n, extent hub) {
  stored_rows<float> rows(n);
  for (extent i = 0; i < n; ++i) {
    for (extent j = std::max<extent>(i - 1, 0); j < std::min(i + 2, n); ++j)
      rows[i].emplace_back(j, i == j ? 4 : -1);
    rows[i].emplace_back(hub, 1.0F / static_cast<float>(n));
    rows[hub].emplace_back(i, 1.0F / static_cast<float>(n));
  }
  return rows;
}

template <class T>
void check_file(const context& ctx, const host_matrix<T>& given, bool hermitian) {
  const csr_matrix<T> a(ctx, given);
  sparse_table rows = to_sparse_table(rows_of(given));
  const ilu<T> lu(ctx, a.view());
  bool zero_diagonal = false;
  for (extent i = 0; i < given.rows(); ++i)
    zero_diagonal |= !rows[i].contains(i) || rows[i][i] == 0.0L;
  BOOST_TEST((lu.status().ok() || zero_diagonal), lu.status().message());
  if (lu.status().ok())
    BOOST_TEST(factorization_error(rows, to_sparse_table(rows_of(lu.read())), false) <=
               2 * epsilon<T>);
  if (!hermitian) return;
  const ic<T> l(ctx, a.view());
  BOOST_TEST(
      (l.status().ok() || std::ranges::any_of(std::views::iota(extent{0}, given.rows()),
                                              [&](extent i) { return rows[i][i].real() <= 0; })));
  for (extent i = 0; i < given.rows(); ++i) rows[i][i] *= 1 + l.shift();
  if (l.status().ok())
    BOOST_TEST(factorization_error(rows, to_sparse_table(rows_of(l.read())), true) <=
               2 * epsilon<T>);
}

pivot_status status_of(const context& ctx, const stored_rows<float>& rows) {
  return ilu<float>(ctx, csr_operand<float>(ctx, rows, std::ssize(rows)).view).status();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ilu0, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(matches_the_host_on_random_patterns, T, scalars) {
  if (!device_has<T>()) return;
  for (const auto& [n, most] : {std::pair{1, 0}, {sized(3000, 30), 4}, {sized(150, 24), 40}}) {
    check_ilu(with_small_tasks(), random, random_rows<T>(random, n, n, most, true));
    check_ic(with_small_tasks(), random_hermitian<T>(random, n, most));
  }
}

BOOST_AUTO_TEST_CASE(matches_the_host_on_a_grid) {
  check_ilu(ctx, random, rows_of(problems::convection3d<float>(sized(35, 4))));
  check_ic(ctx, rows_of(problems::poisson3d<float>(sized(35, 4))));
}

BOOST_AUTO_TEST_CASE(matches_the_host_on_real_matrices) {
  for (const auto& path : collection()) {
    BOOST_TEST_INFO_SCOPE(path);
    matrix_market_reader file(path);
    if (!device_has<double>()) return;
    if (file.field() == matrix_field::complex) {
      check_file(ctx, file.read<std::complex<double>>(), false);
    } else {
      const bool symmetric = file.symmetry() == matrix_symmetry::symmetric;
      check_file(ctx, file.read<double>(), symmetric);
    }
  }
}

// Walking the full row for each of the others would take n squared steps.
BOOST_AUTO_TEST_CASE(an_arrow_pointing_either_way) {
  const extent n = sized(40000, 70);
  for (const extent hub : {extent{0}, n / 2, n - 1}) {
    const stored_rows<float> rows = arrow(n, hub);
    const csr_operand<float> a(ctx, rows, n);
    const sparse_table lu = host_ilu(to_sparse_table(rows));
    BOOST_TEST(difference(to_sparse_table(rows_of(ilu<float>(ctx, a.view).read())), lu) <= 1e-4);
    const host_matrix<float> l = ic<float>(ctx, a.view).read();
    BOOST_TEST(l.values().back() == std::sqrt(lu.back().at(n - 1).real()),
               boost::test_tools::tolerance(1e-4L));
  }
}

BOOST_AUTO_TEST_CASE(rows_round_each_power_of_two) {
  const extent n = sized(4100, 20);
  stored_rows<float> rows(n);
  for (extent i = 0; i < n; ++i) rows[i].emplace_back(i, 4.0F);
  extent row = n / 2;
  for (extent power = 2; power < n; power *= 2)
    for (const extent length : {power - 1, power, power + 1}) {
      for (extent j = 0; std::ssize(rows[row]) < length; ++j)
        if (n - 1 - j != row)
          rows[row].emplace_back(n - 1 - j, random.scalar<float>() / static_cast<float>(length));
      row = (row + 1) % n;
    }
  check_ilu(ctx, random, rows);
}

// On a full pattern ILU0 is LU: the last row of the factors is (1/2, 5/9, 47/9).
BOOST_AUTO_TEST_CASE(reversed_rows_give_the_sorted_factors) {
  const csr_operand<float> a(ctx,
                             {{{2, 1.0F}, {1, 1.0F}, {0, 4.0F}},
                              {{2, 1.0F}, {1, 5.0F}, {0, 2.0F}},
                              {{2, 6.0F}, {1, 3.0F}, {0, 2.0F}}},
                             3);
  const ilu<float> m(ctx, a.view);
  const auto last_unknown = [&](const std::vector<float>& b) {
    buffer<float> x(ctx, b);
    m.apply(x);
    return double{x.read()[2]};
  };
  const auto close = boost::test_tools::tolerance(16 * epsilon<float>);
  BOOST_TEST(last_unknown({0, 0, 1}) == 9.0 / 47, close);
  BOOST_TEST(last_unknown({0, 1, 0}) == -5.0 / 47, close);
  BOOST_TEST(last_unknown({1, 0.5F, 0}) == -4.5 / 47, close);
}

BOOST_AUTO_TEST_CASE(the_lowest_missing_or_zero_pivot_is_named) {
  const auto check = [&](const stored_rows<float>& rows, pivot_fault fault, extent row) {
    const pivot_status status = status_of(ctx, rows);
    BOOST_TEST((status.fault() == fault), status.message());
    BOOST_TEST(status.row() == row);
  };
  check({{{0, 1.0F}, {1, 1.0F}}, {{0, 1.0F}}}, pivot_fault::missing_diagonal, 1);
  check({{}, {{1, 0.0F}}}, pivot_fault::missing_diagonal, 0);
  check({{{0, 0.0F}}, {}}, pivot_fault::zero_pivot, 0);
  check({{{0, 1.0F}, {1, 1.0F}}, {{0, 1.0F}, {1, 1.0F}}}, pivot_fault::zero_pivot, 1);
  check({{{0, 1.0F}}, {{1, not_a_number<float>()}}}, pivot_fault::not_finite, 1);
  check({}, pivot_fault::none, -1);
}

BOOST_AUTO_TEST_CASE(small_pivots_are_reported_or_boosted) {
  // A saddle point whose two constraints come first. One zero is stored and one is not.
  csr_operand<float> a(
      ctx, {{{0, 0.0F}, {2, 2.0F}}, {{3, -4.0F}}, {{0, 2.0F}, {2, 1.0F}}, {{1, -4.0F}, {3, 1.0F}}},
      4);
  BOOST_TEST(ilu<float>(ctx, a.view).status().row() == 0);
  ilu<float> m(ctx, a.view, {.pivot_tolerance = 1e-3, .pivot_boost = 0.25});
  BOOST_TEST(m.status().ok());
  BOOST_TEST(m.boosted_pivots() == 2);
  BOOST_TEST(
      difference(to_sparse_table(rows_of(m.read())),
                 {{{0, 0.5}, {2, 2}}, {{1, 1}, {3, -4}}, {{0, 4}, {2, -7}}, {{1, -4}, {3, -15}}}) <=
      rounding_bound<float>(2));

  a.values.write({-1e-3F, 2, -4, 2, 1, -4, 1});
  m.refresh(a.values);
  BOOST_TEST(m.boosted_pivots() == 2);
  BOOST_TEST(m.read().values()[0] == -0.50025F, boost::test_tools::tolerance(1e-6F));
  const ilu<float> strict(ctx, a.view, {.pivot_tolerance = 1e-3});
  BOOST_TEST((strict.status().fault() == pivot_fault::zero_pivot && strict.status().row() == 0));
  BOOST_TEST(strict.boosted_pivots() == 0);
  check_throws([&] { ilu<float>(ctx, a.view, {.pivot_boost = -1}); }, "the pivot boost is -1");
}

// Kershaw's matrix is positive definite, but IC0 breaks down on it.
BOOST_AUTO_TEST_CASE(an_infinite_pivot_is_not_taken_for_a_small_one) {
  const csr_operand<float> a(ctx, {{{0, 1.0F}}, {{1, HUGE_VALF}}}, 2);
  for (const double boost : {0.0, 0.25}) {
    const ilu<float> m(ctx, a.view, {.pivot_tolerance = 1e-3, .pivot_boost = boost});
    BOOST_TEST((m.status().fault() == pivot_fault::not_finite && m.status().row() == 1));
    BOOST_TEST(m.boosted_pivots() == 0);
  }
}

BOOST_AUTO_TEST_CASE(ic0_shifts_the_diagonal_until_it_succeeds) {
  const stored_rows<float> kershaw{{{0, 3.0F}},
                                   {{0, -2.0F}, {1, 3.0F}},
                                   {{1, -2.0F}, {2, 3.0F}},
                                   {{0, 2.0F}, {2, -2.0F}, {3, 3.0F}}};
  const csr_operand<float> a(ctx, kershaw, 4);
  const pivot_status plain = ic<float>(ctx, a.view, {.raise_shift = false}).status();
  BOOST_TEST((plain.fault() == pivot_fault::not_positive && plain.row() == 3));
  ic<float> m(ctx, a.view);
  BOOST_TEST((m.status().ok() && m.shift() == 0.256));

  check_throws([&] { m.refresh_and_shift(buffer<float>(ctx, 1)); }, "has 8 entries");
  const buffer<float> easy(ctx, {3, -1, 3, -1, 3, 1, -1, 3});
  m.refresh(easy);
  BOOST_TEST(m.read().values()[0] == std::sqrt(3 * 1.256F), boost::test_tools::tolerance(1e-6F));
  m.refresh_and_shift(easy);
  BOOST_TEST(m.shift() == 0);
  m.refresh_and_shift(buffer<float>(ctx, {3, -1, 3, -1, -3, 1, -1, 3}));
  BOOST_TEST((m.shift() == 0 && m.status().row() == 2));
}

BOOST_AUTO_TEST_CASE_TEMPLATE(fill_matches_the_host_at_each_level, T, scalars) {
  if (!device_has<T>() || (tiny() && type_number<T> != 2)) return;
  const extent n = sized(120, 14);
  const stored_rows<T> general = random_rows<T>(random, n, n, 5, true);
  const stored_rows<T> hermitian = random_hermitian<T>(random, n, 5);
  const context on = with_small_tasks();
  const csr_operand<T> a(on, general, n);
  const csr_operand<T> h(on, hermitian, n);
  for (const int fill : sized<std::vector<int>>({1, 2, 5, complete_fill}, {1, complete_fill})) {
    BOOST_TEST_INFO_SCOPE("fill " << fill);
    BOOST_TEST(difference(to_sparse_table(rows_of(ilu<T>(on, a.view, {.fill = fill}).read())),
                          host_ilu(with_host_fill(to_sparse_table(general), fill))) <=
               32 * epsilon<T>);
    BOOST_TEST(difference(to_sparse_table(rows_of(ic<T>(on, h.view, {.fill = fill}).read())),
                          host_ic(with_host_fill(to_sparse_table(hermitian), fill))) <=
               32 * epsilon<T>);
  }
}

// In this order the complete factors are full: 10^10 entries.
BOOST_AUTO_TEST_CASE(fill_past_the_memory_limit_is_refused_before_any_allocation) {
  const extent n = sized(100000, 400);
  const csr_operand<float> a(ctx, arrow(n, 0), n);
  const extent before = calls_so_far().buffers;
  for (const int fill : {1, complete_fill})
    check_throws([&] { ilu<float>(ctx, a.view, {.fill = fill, .memory_limit = 200 * n}); },
                 "that fit in", error_code::out_of_memory);
  BOOST_TEST(calls_so_far().buffers == before);
  const extent start = calls_so_far().bytes;
  const ilu<float> without_fill(ctx, a.view, {.memory_limit = 200 * n});
  BOOST_TEST(calls_so_far().bytes - start <= 200 * n);
}

BOOST_AUTO_TEST_CASE(refresh_takes_new_values_and_an_old_status_stands) {
  const extent n = sized(200, 12);
  csr_operand<float> a(ctx, random_rows<float>(random, n, n, 5, true), n);
  std::vector<float> values = a.values.read();
  const buffer<float> b(ctx, random.vector<float>(n));
  buffer<float> x(ctx, n);
  ilu<float> m(ctx, a.view);
  m.apply(b, x);
  std::vector<float> halved = x.read();
  for (float& value : halved) value /= 2;

  m.refresh(buffer<float>(ctx, std::vector<float>(values.size(), 0)));
  const pivot_status singular = m.status();
  for (float& value : values) value *= 2;
  a.values.write(values);
  m.refresh(a.values);
  m.apply(b, x);
  BOOST_TEST(x.read() == halved);
  BOOST_TEST(m.status().ok());
  BOOST_TEST(singular.row() == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_whole_solve_stays_between_its_canaries, T, scalars) {
  if (!device_has<T>()) return;
  using index = index_for<T>;
  const extent n = sized(257, 9);
  const csr_operand<T, index> plain(ctx, random_rows<T>(random, n, n, sized(70, 3), true), n);
  const fenced<index> offsets(ctx, plain.offsets.read());
  const fenced<index> columns(ctx, plain.columns.read());
  const fenced<index> origins(ctx, plain.columns.read());
  const fenced<T> values(ctx, plain.values.read());
  const fenced<T> b(ctx, random.vector<T>(n));
  const fenced<T> x(ctx, std::vector<T>(n));
  const auto a = csr_view<T>::wrap(ctx, n, n, offsets.view(), columns.view(), values.view());
  sort_rows(ctx, a, origins.view());
  const ilu<T> m(ctx, a);
  BOOST_TEST(bicgstab(ctx, a, m, b.view(), x.view()).ok());
  BOOST_TEST(gmres(ctx, a, m, b.view(), x.view()).ok());
  BOOST_TEST((offsets.is_intact() && columns.is_intact() && origins.is_intact()));
  BOOST_TEST((values.is_intact() && b.is_intact() && x.is_intact()));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
