#include "support/sparse.hpp"

namespace clsolve::test {
namespace {

template <class Index>
extent entries_in(const context& ctx, extent rows, extent cols, const std::vector<Index>& offsets,
                  const std::vector<Index>& columns, index_base base = index_base::zero) {
  const buffer<float> values(ctx, std::ssize(columns));
  const buffer<Index> on_offsets(ctx, offsets);
  const buffer<Index> on_columns(ctx, columns);
  return csr_view<const float>::wrap(ctx, rows, cols, on_offsets, on_columns, values, base)
      .entries();
}

/// Each value is its entry's first position, so a lost pairing or an unstable order shows.
template <class T>
void check_sort(const context& ctx, const std::vector<std::vector<extent>>& columns, extent cols) {
  stored_rows<T> rows(columns.size());
  float position = 0;
  for (std::size_t i = 0; i < rows.size(); ++i)
    for (const extent column : columns[i]) rows[i].emplace_back(column, T(++position));
  const csr_operand<T, index_for<T>> a(ctx, rows, cols, base_for<T>);
  sort_rows(ctx, a.view);

  for (auto& row : rows)
    std::ranges::sort(row, {},
                      [](const auto& e) { return std::pair(e.first, std::real(e.second)); });
  const csr_operand<T, index_for<T>> expected(ctx, rows, cols, base_for<T>);
  BOOST_TEST((a.columns.read() == expected.columns.read()));
  BOOST_TEST((a.values.read() == expected.values.read()));
}

std::vector<extent> random_columns(random_source& random, extent count, extent cols) {
  std::vector<extent> columns(count);
  for (extent& column : columns) column = random.below(cols);
  return columns;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(csr, on_device)

BOOST_AUTO_TEST_CASE(malformed_patterns_are_refused_with_the_row) {
  check_throws([&] { entries_in<int>(ctx, 3, 3, {0, 2, 1, 3}, {0, 1, 2}); },
               "row 1 runs from offset 2 to 1, but offsets may not fall");
  check_throws([&] { entries_in<int>(ctx, 2, 3, {0, 2, 4}, {0, 1, 2}); },
               "row 1 runs from offset 2 to 4");
  check_throws([&] { entries_in<int>(ctx, 3, 3, {0, 1, 1, 3}, {0, 1, 3}); },
               "row 2 has an entry in column 3");
  check_throws([&] { entries_in<int>(ctx, 2, 3, {0, 1, 2}, {-1, 9}); },
               "row 0 has an entry in column -1");
  check_throws([&] { entries_in<int>(ctx, 2, 2, {1, 2, 3}, {1, 0}, index_base::one); },
               "row 2 has an entry in column 0, but the columns are numbered from 1 to 2");
  check_throws([&] { entries_in<int>(ctx, 1, 1, {1, 2}, {1}); }, "with index base 0");
  check_throws([&] { entries_in<int>(ctx, 3, 3, {0, 1}, {1}); }, "3 rows need 4 offsets");
  check_throws([&] { entries_in<unsigned>(ctx, 1, 2, {0, 1}, {UINT32_MAX}); }, "column 4294967295");
  check_throws([&] { entries_in<extent>(ctx, 1, 2, {0, 1}, {extent{1} << 32}); },
               "column 4294967296");
  check_throws([&] { entries_in<extent>(ctx, 1, 2, {0, INT64_MAX}, {0}); }, "row 0 runs");
  check_throws([&] { entries_in<extent>(ctx, 1, 2, {0, INT64_MIN}, {0}); }, "may not fall");
}

BOOST_AUTO_TEST_CASE(array_sizes_are_only_capacities) {
  BOOST_TEST(entries_in<int>(ctx, 2, 2, {0, 1, 2, -5}, {0, 1, 99, 99}) == 2);
  BOOST_TEST(entries_in<int>(ctx, 0, 0, {}, {}) == 0);
}

BOOST_AUTO_TEST_CASE_TEMPLATE(sorting_is_stable_at_every_length, T, scalars) {
  if (!device_has<T>()) return;
  // The longest row decides the number of passes, so it grows from case to case.
  std::vector<std::vector<extent>> columns{{}};
  for (extent power = 1; power <= sized(4096, 64); power *= sized(2, 8)) {
    for (const extent length : {power - 1, power, power + 1})
      columns.push_back(random_columns(random, length, 40));
    check_sort<T>(ctx, columns, 40);
  }
}

BOOST_AUTO_TEST_CASE(a_long_reversed_row_is_sorted) {
  const extent n = sized(100000, 150);
  std::vector<extent> reversed(n);
  for (extent i = 0; i < n; ++i) reversed[i] = n - 1 - i;
  check_sort<float>(ctx, {{3, 1}, reversed, {0, 1, 1, 2}}, n);
}

BOOST_AUTO_TEST_CASE(empty_first_and_last_rows_in_exact_buffers) {
  for (const extent rows : sized<std::vector<extent>>({63, 127, 255}, {63})) {
    std::vector<std::vector<extent>> columns(rows);
    for (extent i = 1; i + 1 < rows; ++i) columns[i] = random_columns(random, i % 5, rows);
    check_sort<float>(ctx, columns, rows);
  }
}

BOOST_AUTO_TEST_CASE_TEMPLATE(the_product_with_any_coefficients, T, scalars) {
  if (!device_has<T>()) return;
  const extent rows = sized(1300, 23);
  const extent cols = sized(170, 31);
  for (const extent most : {0, 5, sized(300, 20)}) {
    const stored_rows<T> stored = random_rows<T>(random, rows, cols, most, false);
    const csr_operand<T, index_for<T>> a(ctx, stored, cols, base_for<T>);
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
}

BOOST_AUTO_TEST_CASE(a_product_with_the_wrong_vectors_is_refused) {
  const csr_operand<float> a(ctx, {{{0, 1.0F}}, {{1, 1.0F}}}, 2);
  buffer<float> two(ctx, 2);
  buffer<float> three(ctx, 3);
  check_throws([&] { multiply(ctx, 1, a.view, three, 0, two); }, "x has 3 elements");
  check_throws([&] { multiply(ctx, 1, a.view, two, 0, two); }, "x and y overlap");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
