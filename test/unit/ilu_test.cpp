#include "support/sparse.hpp"

#include <map>

namespace clsolve::test {
namespace {

/// Solves L U x = b with the textbook's ILU0.
template <class T>
std::vector<number> host_ilu_solve(const stored_rows<T>& stored, const std::vector<T>& b) {
  const extent n = std::ssize(stored);
  std::vector<std::map<extent, number>> a(n);
  for (extent i = 0; i < n; ++i) {
    for (const auto& [j, value] : stored[i]) a[i][j] += number(value);
    for (auto entry = a[i].begin(); entry->first < i; ++entry) {
      const auto& earlier = a[entry->first];
      entry->second /= earlier.at(entry->first);
      for (auto u = earlier.upper_bound(entry->first); u != earlier.end(); ++u)
        if (a[i].contains(u->first)) a[i][u->first] -= entry->second * u->second;
    }
  }
  std::vector<number> x(b.begin(), b.end());
  for (extent i = 0; i < n; ++i)
    for (auto l = a[i].begin(); l->first < i; ++l) x[i] -= l->second * x[l->first];
  for (extent i = n - 1; i >= 0; --i) {
    for (auto u = a[i].upper_bound(i); u != a[i].end(); ++u) x[i] -= u->second * x[u->first];
    x[i] /= a[i].at(i);
  }
  return x;
}

/// The rows must be diagonally dominant, so that the factors are well conditioned.
template <class T>
void check_ilu(const context& ctx, random_source& random, const stored_rows<T>& rows) {
  const extent n = std::ssize(rows);
  const csr_operand<T, index_for<T>> a(ctx, rows, n, base_for<T>);
  const std::vector<T> values = a.values.read();
  const ilu<T> m(ctx, a.view);
  BOOST_TEST(m.status().ok());
  const std::vector<T> b = random.vector<T>(n);
  buffer<T> x(ctx, b);
  m.apply(x);

  const std::vector<T> result = x.read();
  const std::vector<number> expected = host_ilu_solve(rows, b);
  long double largest = 0;
  for (const number& value : expected) largest = std::max(largest, std::abs(value));
  extent wrong = 0;
  for (extent i = 0; i < n; ++i)
    wrong += std::abs(number(result[i]) - expected[i]) <= 32 * epsilon<T> * largest ? 0 : 1;
  BOOST_TEST(wrong == 0);
  BOOST_TEST((a.values.read() == values));
}

pivot_status status_of(const context& ctx, const stored_rows<float>& rows) {
  return ilu<float>(ctx, csr_operand<float>(ctx, rows, std::ssize(rows)).view).status();
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(ilu0, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(matches_the_host_on_random_patterns, T, scalars) {
  if (!device_has<T>()) return;
  device_profile profile = ctx.profile();
  profile.task_size = 16;
  profile.compute_units = 3;
  for (const auto& [n, most] : {std::pair{1, 0}, {sized(3000, 50), 4}, {sized(150, 15), 40}})
    check_ilu(with_profile(profile), random, random_rows<T>(random, n, n, most, true));
}

BOOST_AUTO_TEST_CASE(matches_the_host_on_a_grid) {
  check_ilu(ctx, random, rows_of(problems::convection3d<float>(sized(45, 4))));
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

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
