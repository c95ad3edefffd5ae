#include "support/operand.hpp"

namespace clsolve::test {
namespace {

template <class T>
extent pivot_of(const context& ctx, const table& a, placing how, extent col, extent first,
                extent last) {
  const operand<T> on_a(ctx, a, how);
  buffer<std::int32_t> result(ctx, {-7, -7, -7});
  find_pivot(ctx, on_a.view(), col, first, last, result.view().segment(1, 1));
  const std::vector<std::int32_t> all = result.read();
  BOOST_TEST((all[0] == -7 && all[2] == -7));
  return all[1];
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(pivoting, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(the_pivot_is_the_first_largest_in_the_segment, T, scalars) {
  if (!device_has<T>()) return;
  const extent n = sized(1500, 70);
  for (extent trial = 0; trial < sized(12, 4); ++trial) {
    table a = random_table<T>(random, n, 2);
    const extent first = 1 + random.below(n / 4);
    const extent last = n - 1 - random.below(n / 4);
    const extent winner = first + random.below(last - first);
    a(first - 1, 1) = a(last, 1) = 9;
    for (int tie = 0; tie < 4; ++tie) a(winner + random.below(last - winner), 1) = 5;
    a(winner, 1) = is_complex<T> ? number(2, -3) : number(-5);
    BOOST_TEST(pivot_of<T>(ctx, a, nth_placing(trial), 1, first, last) == winner);
  }
}

BOOST_AUTO_TEST_CASE(zeros_nan_and_empty_segments) {
  const table a{{0}, {0}, {0}, {7}, {not_a_number<double>()}, {HUGE_VAL}};
  BOOST_TEST(pivot_of<float>(ctx, a, placing::columns, 0, 1, 3) == 1);
  BOOST_TEST(pivot_of<float>(ctx, a, placing::columns, 0, 0, 6) == 4);
  BOOST_TEST(pivot_of<float>(ctx, a, placing::columns, 0, 2, 2) == -1);
  check_throws([&] { pivot_of<float>(ctx, a, placing::columns, 0, 2, 7); }, "no rows [2, 7)");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(two_rows_are_swapped, T, scalars) {
  if (!device_has<T>()) return;
  table a = random_table<T>(random, 5, sized(300, 37));
  const operand<T> on_a(ctx, a, nth_placing(type_number<T>));
  swap_rows(ctx, on_a.view(), 4, 1);
  swap_rows(ctx, on_a.view(), 2, 2);
  a.swap_rows(4, 1);
  BOOST_TEST((on_a.read() == a));
  check_throws([&] { swap_rows(ctx, on_a.view(), 0, 5); }, "cannot swap rows 0 and 5");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(a_list_of_swaps_is_applied_and_undone, T, scalars) {
  if (!device_has<T>()) return;
  const extent rows = sized(700, 45);
  for (extent k = 0; k < 4; ++k) {
    const table a = random_table<T>(random, rows, sized(37, 5));
    table expected = a;
    std::vector<std::int32_t> list(rows - 3 * k);
    for (extent i = 0; i < std::ssize(list); ++i) {
      list[i] = static_cast<std::int32_t>(random.below(k % 2 == 0 ? rows : 6));
      expected.swap_rows(i, list[i]);
    }
    const buffer<std::int32_t> swaps(ctx, list);
    const operand<T> on_a(ctx, a, nth_placing(k));
    apply_swaps(ctx, on_a.view(), swaps);
    BOOST_TEST((on_a.read() == expected), nth_placing(k));
    undo_swaps(ctx, on_a.view(), swaps);
    BOOST_TEST((on_a.read() == a), nth_placing(k));
  }
}

BOOST_AUTO_TEST_CASE(swaps_out_of_range_are_skipped) {
  const operand<float> a(ctx, {{0}, {1}, {2}, {3}});
  apply_swaps(ctx, a.view(), buffer<std::int32_t>(ctx, {-1, 4, 3, INT32_MAX}));
  BOOST_TEST((a.read() == table{{0}, {1}, {3}, {2}}));
  check_throws([&] { apply_swaps(ctx, a.view(), buffer<std::int32_t>(ctx, 5)); }, "5 swaps");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
