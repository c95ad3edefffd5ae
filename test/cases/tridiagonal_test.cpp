#include "support/batch_operand.hpp"

namespace clsolve::test {
namespace {

template <class T>
struct three_diagonals {
  /// Its diagonal is zero in every third row, so it cannot be solved without pivoting.
  three_diagonals(random_source& random, extent n, long double scale = 1)
      : lower(multiple(scale, random_table<T>(random, n - 1, 1))),
        diagonal(multiple(scale, random_table<T>(random, n, 1))),
        upper(multiple(scale, random_table<T>(random, n - 1, 1))) {
    // Pairs of rows with large entries off the diagonal keep it well conditioned.
    for (extent i = 0; i < n; ++i) {
      if (i % 3 == 0 && i + 1 < n) {
        diagonal(i, 0) = 0;
        lower(i, 0) = upper(i, 0) = 4 * scale;
      } else if (i % 3 != 1) {
        diagonal(i, 0) = -4 * scale;
      }
    }
  }

  table times(const table& x) const {
    table b(x.rows(), x.cols());
    for (extent j = 0; j < x.cols(); ++j) {
      for (extent i = 0; i < x.rows(); ++i) {
        b(i, j) = diagonal(i, 0) * x(i, j);
        if (i > 0) b(i, j) += lower(i - 1, 0) * x(i - 1, j);
        if (i + 1 < x.rows()) b(i, j) += upper(i, 0) * x(i + 1, j);
      }
    }
    return b;
  }

  pivot_status solve(const context& ctx, const operand<T>& b,
                     placing how = placing::columns) const {
    const std::array on{operand<T>(ctx, lower, how), operand<T>(ctx, diagonal, how),
                        operand<T>(ctx, upper, how)};
    pivot_status status =
        tridiagonal_solve(ctx, on[0].vector(), on[1].vector(), on[2].vector(), b.view());
    BOOST_TEST(std::ranges::all_of(on, &operand<T>::is_unchanged));
    return status;
  }

  table lower;
  table diagonal;
  table upper;
};

/// The largest error, in units of epsilon.
template <class T>
long double worst_error(const table& got, const table& x) {
  return norm_of(combination(1, got, -1, x).transposed()) / x.cols() / epsilon<T>;
}

/// With many cores, the CPU shape too cuts a long system into links.
context with_many_cores() {
  device_profile profile = shared_context().profile();
  profile.compute_units = 64;
  profile.task_size = 16;
  return with_profile(profile);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(tridiagonals, on_device)

BOOST_AUTO_TEST_CASE_TEMPLATE(one_system_of_any_length_and_scale, T, scalars) {
  if (!device_has<T>()) return;
  for (const context& on : {ctx, with_many_cores()}) {
    extent k = 0;
    for (const extent n :
         sized<std::vector<extent>>({1, 2, 3, 16, 17, 129, 512, 513, 5000}, {1, 2, 35})) {
      const three_diagonals<T> a(random, n, extreme_scales<T>()[k % 3]);
      const table x = random_table<T>(random, n, 1 + k % 2 * 2);
      const operand<T> b(on, a.times(x), nth_placing(k));
      BOOST_TEST(a.solve(on, b, nth_placing(k++ / 2)).ok());
      BOOST_TEST(worst_error<T>(b.read(), x) < 30, "n " << n);
    }
  }
}

BOOST_AUTO_TEST_CASE(an_indefinite_operator_has_a_small_backward_error) {
  const extent n = sized(20000, 40);
  three_diagonals<float> a(random, n);
  a.lower = a.upper = filled(n - 1, 1, -1);
  a.diagonal = filled(n, 1, 1.3125L);
  const table b = random_table<float>(random, n, 1);
  const operand<float> on_x(ctx, b);
  BOOST_TEST(a.solve(ctx, on_x).ok());
  const table x = on_x.read();
  BOOST_TEST(test_ratio<float>(a.times(x), b, 1, 4 * norm_of(x)) < ratio_threshold);
}

BOOST_AUTO_TEST_CASE(a_batch_in_every_layout_names_its_faults) {
  const extent n = sized(70, 19);
  const extent count = sized(19, 5);
  for (extent kind = 0; kind < sized(4, 1); ++kind) {
    std::array<std::vector<table>, 4> parts;
    std::vector<table> x;
    for (extent k = 0; k < count; ++k) {
      three_diagonals<float> a(random, n);
      parts[3].push_back(a.times(x.emplace_back(random_table<float>(random, n, 2))));
      if (k == 1) a.upper(10, 0) = a.diagonal(11, 0) = a.lower(11, 0) = 0;
      if (k == count - 1) a.diagonal(n - 3, 0) = not_a_number<long double>();
      parts[0].push_back(a.lower);
      parts[1].push_back(a.diagonal);
      parts[2].push_back(a.upper);
    }
    const auto on = [&](extent which) {
      return batch_operand<float>(ctx, parts.at(which), nth_batching(kind + which / 3));
    };
    const std::array all{on(0), on(1), on(2), on(3)};
    const pivot_status status =
        tridiagonal_solve(ctx, all[0].view(), all[1].view(), all[2].view(), all[3].view());
    BOOST_TEST(status.message() == "the pivot in row 11 is zero in member 1");
    BOOST_TEST((status.fault(count - 1) == pivot_fault::not_finite));
    BOOST_TEST(std::abs(status.row(count - 1) - (n - 3)) <= 1);
    const std::vector<table> got = all[3].read();
    for (extent k = 0; k + 1 < count; ++k)
      BOOST_TEST((k == 1 || worst_error<float>(got[k], x[k]) < 30), "member " << k);
  }
}

BOOST_AUTO_TEST_CASE(misuse_is_refused_before_anything_is_written) {
  const operand<float> b(ctx, filled(4, 1, 1));
  const buffer<float> three(ctx, 3);
  const buffer<float> four(ctx, 4);
  check_throws([&] { (void)tridiagonal_solve(ctx, four, four, three, b.view()); },
               "the lower diagonal has 4 elements, but 3 are needed");
  check_throws([&] { (void)tridiagonal_solve(ctx, three, b.view(), three, b.view()); }, "overlap");
  BOOST_TEST(b.is_unchanged());
}

BOOST_AUTO_TEST_CASE(a_chain_with_two_free_ends_is_singular_in_every_shape) {
  for (const extent n : {8, 9, sized(5000, 70), sized(5001, 71)}) {
    std::vector<float> middle(n, 2);
    middle.front() = middle.back() = 1;
    buffer<float> sides(ctx, std::vector<float>(n - 1, -1));
    buffer<float> diagonal(ctx, middle);
    buffer<float> b(ctx, std::vector<float>(n, 1));
    BOOST_TEST(!tridiagonal_solve<vector_view<float>>(ctx, sides, diagonal, sides, b).ok(),
               "order " << n);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
