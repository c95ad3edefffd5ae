#include "support/batch_operand.hpp"
#include "support/factor_checks.hpp"

#include <set>

namespace clsolve::test {
namespace {

std::vector<table> make_members(extent count, const std::function<table()>& make) {
  std::vector<table> members;
  members.reserve(count);
  for (extent k = 0; k < count; ++k) members.push_back(make());
  return members;
}

template <class T>
std::vector<table> random_members(random_source& random, extent count, extent rows, extent cols) {
  return make_members(count, [&] { return random_table<T>(random, rows, cols); });
}

template <class T>
std::vector<table> regular_members(random_source& random, extent count, extent rows, extent cols) {
  return make_members(count, [&] { return random_regular<T>(random, rows, cols); });
}

struct batch_case {
  extent number;
  extent n;
  extent count;
  extent width;
};

/// Orders in every bucket and beyond. Counts are not multiples of any vector or group.
template <class T>
void for_each_case(const std::function<void(const batch_case&)>& check) {
  if (!device_has<T>()) return;
  extent number = type_number<T>;
  for (const extent n : sized<std::vector<extent>>({1, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33, 70},
                                                   {3, 5 + 28 * (type_number<T> == 0)})) {
    const batch_case c{number, n, n > 32 ? sized(3, 2) : sized(37, 5),
                       std::array{1, sized(19, 9), 4}.at(number % 3)};
    BOOST_TEST_CONTEXT("case " << number << ", n " << n << ", width " << c.width) { check(c); }
    ++number;
  }
}

std::span<const std::int32_t> member_of(const std::vector<std::int32_t>& swaps, extent k,
                                        extent n) {
  return std::span(swaps).subspan(k * n, n);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(batches, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(triangular_solves, T, scalars) {
  for_each_case<T>([&](const batch_case& c) {
    for (extent v = c.number % 5; v < 24; v += c.n > 32 ? 24 : sized(5, 13)) {
      const bool upper = v % 2 == 1;
      const bool unit = v / 2 % 2 == 1;
      const auto op = static_cast<operation>(v / 4 % 3);
      const bool right = v >= 12;
      const number nan = not_a_number<double>();
      const auto a = make_members(c.count, [&] {
        return random_triangles<T>(random, c.n).triangle(upper, unit, nan, nan);
      });
      const auto b =
          random_members<T>(random, c.count, right ? c.width : c.n, right ? c.n : c.width);
      const batch_operand<T> on_a(ctx, a, nth_batching(v + c.number));
      const batch_operand<T> on_b(ctx, b, nth_batching(v / 2));
      const auto view = operated(op, triangle_of(on_a.view(), upper, unit));
      (right ? triangular_solve_right<T> : triangular_solve<T>)(ctx, view, on_b.view());
      const std::vector<table> x = on_b.read();
      for (extent k = 0; k < c.count; ++k) {
        const table t = a[k].triangle(upper, unit).apply(op);
        BOOST_TEST((right ? product_error(x[k], t, b[k]) : product_error(t, x[k], b[k])) <=
                   rounding_bound<T>(c.n));
      }
    }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(lu_and_its_solves, T, scalars) {
  for_each_case<T>([&](const batch_case& c) {
    const auto a = regular_members<T>(random, c.count, c.n, c.n);
    const batch_operand<T> on_a(ctx, a, nth_batching(c.number));
    buffer<std::int32_t> swaps(ctx, c.count * c.n);
    BOOST_TEST(lu_factor(ctx, on_a.view(), swaps).ok());
    const std::vector<table> factors = on_a.read();
    const std::vector<std::int32_t> lists = swaps.read();
    for (extent k = 0; k < c.count; ++k) check_lu<T>(a[k], factors[k], member_of(lists, k, c.n));

    for (const operation op :
         {operation::plain, nth_batching(c.number) == batching::packed ? operation::transposed
                                                                       : operation::adjoint}) {
      const auto b = random_members<T>(random, c.count, c.n, c.width);
      const batch_operand<T> on_b(ctx, b, nth_batching(c.number / 2));
      lu_solve(ctx, on_a.view(), swaps, on_b.view(), op);
      const std::vector<table> x = on_b.read();
      for (extent k = 0; k < c.count; ++k)
        BOOST_TEST(scaled_residual(a[k].apply(op), x[k], b[k]) <= residual_bound<T>);
    }
  });
}

BOOST_AUTO_TEST_CASE_TEMPLATE(cholesky_and_its_solve, T, scalars) {
  for_each_case<T>([&](const batch_case& c) {
    const bool upper = c.number / 4 % 2 == 1;
    const auto a = make_members(c.count, [&] { return random_definite<T>(random, c.n); });
    std::vector<table> stored = a;
    for (table& member : stored) member = member.triangle(upper, false, 7);
    const auto b = random_members<T>(random, c.count, c.n, c.width);
    const batch_operand<T> on_a(ctx, stored, nth_batching(c.number));
    const batch_operand<T> on_b(ctx, b, nth_batching(c.number / 2));
    BOOST_TEST(cholesky_factor(ctx, triangle_of(on_a.view(), upper, false)).ok());
    cholesky_solve(ctx, triangle_of(on_a.view(), upper, false), on_b.view());
    const std::vector<table> factors = on_a.read();
    const std::vector<table> x = on_b.read();
    for (extent k = 0; k < c.count; ++k) {
      check_cholesky<T>(a[k], factors[k], upper);
      BOOST_TEST((factors[k] == factors[k].triangle(upper, false, 7)));
      BOOST_TEST(scaled_residual(a[k], x[k], b[k]) <= residual_bound<T>);
    }
  });
}

BOOST_AUTO_TEST_CASE(members_may_share_one_matrix) {
  for (extent v = 0; v < 8; v += sized(1, 3)) {
    const extent n = v < 4 ? 5 : sized(45, 7);
    const table a = random_regular<float>(random, n, n);
    const operand<float> lu(ctx, a);
    buffer<std::int32_t> swaps(ctx, n);
    lu_factor(ctx, lu.view(), swaps).require_ok();
    const auto b = random_members<float>(random, 6, n, 1 + v % 3);
    const batch_operand<float> on_b(ctx, b, nth_batching(v));
    lu_solve(ctx, v % 2 == 0 ? lu.view() : lu.view().batched(6, 0), swaps, on_b.view());
    const std::vector<table> x = on_b.read();
    for (extent k = 0; k < 6; ++k)
      BOOST_TEST(scaled_residual(a, x[k], b[k]) <= residual_bound<float>);
  }
}

BOOST_AUTO_TEST_CASE(rectangular_members_are_factored) {
  for (const auto& [rows, cols] : {std::pair{7, 3}, {3, 7}}) {
    const auto a = regular_members<float>(random, 4, rows, cols);
    const batch_operand<float> on_a(ctx, a, batching::padded_rows);
    buffer<std::int32_t> swaps(ctx, 12);
    BOOST_TEST(lu_factor(ctx, on_a.view(), swaps).ok());
    for (extent k = 0; k < 4; ++k)
      check_lu<float>(a[k], on_a.read()[k], member_of(swaps.read(), k, 3));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_member_has_its_own_status_and_harms_no_other) {
  for (const extent n : {3, sized(40, 5)}) {
    auto a = make_members(5, [&] { return random_definite<float>(random, n); });
    a[1] = table(n, n).triangle(false, true, 1).triangle(true, true, 1);
    a[3](2, 2) = not_a_number<double>();
    const batch_operand<float> for_lu(ctx, a, batching::packed);
    const batch_operand<float> for_cholesky(ctx, a, batching::packed);
    buffer<std::int32_t> swaps(ctx, 5 * n);
    const pivot_status lu = lu_factor(ctx, for_lu.view(), swaps);
    const pivot_status llt = cholesky_factor(ctx, for_cholesky.view().lower());

    BOOST_TEST(lu.message() == "the pivot in row 1 is zero in member 1");
    BOOST_TEST((llt.fault(1) == pivot_fault::not_positive));
    for (const pivot_status& status : {lu, llt, check_diagonal(ctx, for_lu.view().upper())}) {
      BOOST_TEST(status.count() == 5);
      BOOST_TEST(status.first_failure() == 1);
      BOOST_TEST((status.fault(3) == pivot_fault::not_finite));
      for (extent k = 0; k < 5; ++k)
        BOOST_TEST(status.row(k) == (std::array{-1, 1, -1, 2, -1}.at(k)));
    }
    for (const extent k : {0, 1, 2, 4})
      check_lu<float>(a[k], for_lu.read()[k], member_of(swaps.read(), k, n));
    for (const extent k : {0, 2, 4}) check_cholesky<float>(a[k], for_cholesky.read()[k], false);
    check_throws([&] { (void)lu.row(5); }, "no member 5");
  }
}

BOOST_AUTO_TEST_CASE(any_count_takes_a_few_launches) {
  const auto launches = [&] { return ctx.statistics().builds() + ctx.statistics().hits(); };
  for (const extent count : sized<std::vector<extent>>({65535, 65536, 65537}, {17})) {
    const auto a = regular_members<float>(random, count, 3, 3);
    const auto b = random_members<float>(random, count, 3, 1);
    const batch_operand<float> source(ctx, a, batching::by_table);
    const batch_operand<float> lu(ctx, std::vector(count, table(3, 3)), batching::packed);
    const batch_operand<float> on_b(ctx, b, batching::packed);
    buffer<std::int32_t> swaps(ctx, 3 * count);
    const extent before = launches();
    copy(ctx, source.view(), lu.view());
    BOOST_TEST(lu_factor(ctx, lu.view(), swaps).ok());
    lu_solve(ctx, lu.view(), swaps, on_b.view());
    BOOST_TEST(launches() - before == 3);
    const std::vector<table> x = on_b.read();
    double worst = 0;
    for (extent k = 0; k < count; ++k) worst = std::max(worst, scaled_residual(a[k], x[k], b[k]));
    BOOST_TEST(worst <= residual_bound<float>);
  }
}

BOOST_AUTO_TEST_CASE(a_long_batch_of_larger_members_runs_in_stretches) {
  const extent n = sized(40, 5);
  const extent count = sized(700, 3);
  const auto a = regular_members<float>(random, count, n, n);
  const auto b = random_members<float>(random, count, n, 1);
  const batch_operand<float> lu(ctx, a, batching::by_table);
  const batch_operand<float> on_b(ctx, b, batching::packed);
  buffer<std::int32_t> swaps(ctx, n * count);
  BOOST_TEST(lu_factor(ctx, lu.view(), swaps).ok());
  lu_solve(ctx, lu.view(), swaps, on_b.view());
  const std::vector<table> x = on_b.read();
  for (extent k = 0; k < count; ++k)
    BOOST_TEST(scaled_residual(a[k], x[k], b[k]) <= residual_bound<float>);
}

BOOST_AUTO_TEST_CASE(copies_pivots_and_swaps_apply_to_each_member) {
  auto a = random_members<float>(random, 3, 4, 2);
  for (extent k = 0; k < 3; ++k) a[k](k + 1, 1) = 9;
  const batch_operand<float> from(ctx, a, batching::padded_rows);
  const batch_operand<float> to(ctx, std::vector(3, table(4, 2)), batching::interleaved);
  buffer<std::int32_t> pivots(ctx, 3);
  copy(ctx, from.view(), to.view());
  find_pivot(ctx, to.view(), 1, 0, 4, pivots);
  apply_swaps(ctx, to.view(), pivots);
  swap_rows(ctx, to.view(), 2, 3);
  BOOST_TEST(pivots.read() == (std::vector<std::int32_t>{1, 2, 3}));
  for (extent k = 0; k < 3; ++k) {
    a[k].swap_rows(0, k + 1);
    a[k].swap_rows(2, 3);
  }
  BOOST_TEST((to.read() == a));
}

BOOST_AUTO_TEST_CASE(exactly_the_outputs_that_overlap_themselves_are_refused) {
  const buffer<float> one(ctx, {1});
  const buffer<float> room(ctx, 400);
  for (int trial = 0; trial < sized(1500, 30); ++trial) {
    const std::array counts{1 + random.below(4), 1 + random.below(4), 1 + random.below(4)};
    const std::array steps{random.below(19) - 9, random.below(19) - 9, random.below(19) - 9};
    std::set<extent> places;
    const extent total = counts[0] * counts[1] * counts[2];
    for (extent e = 0; e < total; ++e)
      places.insert(e % counts[0] * steps[0] + e / counts[0] % counts[1] * steps[1] +
                    e / counts[0] / counts[1] * steps[2]);
    const auto fill = [&] {
      copy(ctx, matrix_view<const float>::strided(one.handle(), counts[0], counts[1], 0, 0),
           matrix_view<float>::strided(room.handle(), counts[0], counts[1], steps[0], steps[1], 200)
               .batched(counts[2], steps[2]));
    };
    if (std::ssize(places) == total) {
      BOOST_CHECK_NO_THROW(fill());
    } else {
      check_throws(fill, "overlaps itself");
    }
  }
}

BOOST_AUTO_TEST_CASE(empty_batches_succeed_and_misuse_is_refused) {
  buffer<float> a(ctx, 12);
  buffer<float> b(ctx, 6);
  buffer<std::int32_t> swaps(ctx, 6);
  const auto first = a.matrix(2, 2, layout::row_major);
  const auto factor = [&](const matrix_view<float>& view) { return lu_factor(ctx, view, swaps); };
  BOOST_TEST(lu_factor(ctx, first.batched(0, 4), swaps.view().segment(0, 0)).ok());
  check_throws([&] { (void)factor(first.batched(3, 5)); }, "to 13 of a buffer that holds 12");
  check_throws([&] { (void)factor(first.batched(2, 4)); }, "2 are needed for each member");
  check_throws([&] { (void)first.batched(2, 4).batched(2, 8); }, "a batch already");
  check_throws([&] { (void)first.batched(2, 4).column(0); }, "not a vector");
  const auto two = b.matrix(2, 1, layout::row_major).batched(2, 2);
  check_throws([&] { triangular_solve(ctx, first.batched(3, 4).lower(), two); }, "batch of 3");

  const offset_table repeated(ctx, buffer<extent>(ctx, {0, 8, 0}));
  check_throws([&] { (void)factor(first.batched(repeated)); }, "members overlap");
  const offset_table before(ctx, std::vector<extent>{4, -1, 8});
  check_throws([&] { (void)factor(first.batched(before)); }, "from element -1");
}

BOOST_AUTO_TEST_CASE_TEMPLATE(factoring_and_solving_in_one_keeps_the_matrices, T, scalars) {
  for_each_case<T>([&](const batch_case& c) {
    auto a = regular_members<T>(random, c.count, c.n, c.n);
    for (extent i = 0; i < c.n; ++i) a[1](i, c.n - 1) = 0;
    const auto b = random_members<T>(random, c.count, c.n, c.width);
    const batch_operand<T> on_a(ctx, a, nth_batching(c.number));
    const batch_operand<T> on_b(ctx, b, nth_batching(c.number / 2));
    const pivot_status status = lu_factor_solve(ctx, on_a.view(), on_b.view());
    BOOST_TEST((status.first_failure() == 1 && status.row() == c.n - 1));
    const std::vector<table> x = on_b.read();
    const std::vector<table> kept = on_a.read();
    BOOST_TEST((kept == a));
    for (extent k = 0; k < c.count; ++k)
      if (k != 1) BOOST_TEST(scaled_residual(a[k], x[k], b[k]) <= residual_bound<T>);
  });
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
