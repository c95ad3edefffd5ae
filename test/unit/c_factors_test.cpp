#include <clsolve/clsolve.h>

#include "support/setting.hpp"

namespace clsolve::test {
namespace {

/// The matrix tridiag(-1, 2, -1) of order 3, whose inverse is [3 2 1; 2 4 2; 1 2 3] / 4.
struct c_chain {
  c_chain() {
    const std::array<float, 9> values{2, -1, 0, -1, 2, -1, 0, -1, 2};
    BOOST_REQUIRE(clsolve_context_create(nullptr, &on) == CLSOLVE_SUCCESS);
    BOOST_REQUIRE(clsolve_matrix_dense(CLSOLVE_FLOAT, CLSOLVE_ROW_MAJOR, 3, 3, values.data(), 3,
                                       &a) == CLSOLVE_SUCCESS);
  }
  c_chain(const c_chain&) = delete;
  c_chain& operator=(const c_chain&) = delete;
  ~c_chain() {
    clsolve_matrix_destroy(a);
    clsolve_context_destroy(on);
  }

  /// Checks that the call succeeded, and left these at the start of `x`.
  void gave(int status, const std::vector<float>& expected) const {
    BOOST_TEST(status == CLSOLVE_SUCCESS, clsolve_message());
    for (std::size_t k = 0; k < expected.size(); ++k)
      BOOST_TEST(std::abs(x.at(k) - expected[k]) < 1e-5);
  }

  clsolve_context* on = nullptr;
  clsolve_matrix* a = nullptr;
  std::array<float, 4> x{};
  double logarithm = 0;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(contexts)

BOOST_FIXTURE_TEST_CASE(what_factors_give_through_the_c_interface, c_chain) {
  clsolve_factors* f = nullptr;
  BOOST_REQUIRE(clsolve_factors_create(on, "auto", a, nullptr, &f) == CLSOLVE_SUCCESS);
  gave(clsolve_factors_determinant(f, x.data(), &logarithm), {1});
  BOOST_TEST(std::abs(logarithm - std::log(4)) < 1e-5);
  gave(clsolve_factors_inverse_diagonal(f, 3, x.data()), {0.75, 1, 0.75});
  const std::array<std::int64_t, 3> rows{2, 0, 0};
  const std::array<std::int64_t, 3> cols{1, 0, 2};
  gave(clsolve_factors_inverse_entries(f, 2, rows.data(), cols.data(), x.data()), {0.5, 0.75});
  BOOST_TEST(clsolve_factors_inverse_entries(f, 3, rows.data(), cols.data(), x.data()) ==
             CLSOLVE_INVALID_ARGUMENT);
  x = {4, 0, 0};
  gave(clsolve_factors_solve_factor(f, CLSOLVE_NO_TRANS, 3, 1, x.data(), x.data()), {});
  gave(clsolve_factors_solve_factor(f, CLSOLVE_TRANS, 3, 1, x.data(), x.data()), {3, 2, 1});
  clsolve_factors_destroy(f);
}

BOOST_FIXTURE_TEST_CASE(a_schur_complement_through_the_c_interface, c_chain) {
  const std::array<std::int64_t, 3> kept{2, 0, 3};
  clsolve_schur* s = nullptr;
  BOOST_TEST(clsolve_schur_create(on, "ldl", a, 3, kept.data(), nullptr, &s) ==
             CLSOLVE_INVALID_ARGUMENT);
  BOOST_REQUIRE(clsolve_schur_create(on, "ldl", a, 2, kept.data(), nullptr, &s) == CLSOLVE_SUCCESS);
  gave(clsolve_schur_refresh(s, a), {});
  gave(clsolve_schur_matrix(s, 2, x.data()), {1.5, -0.5, -0.5, 1.5});
  const std::array<float, 3> b{0, 0, 4};
  const std::array<float, 2> y{3, 1};
  gave(clsolve_schur_condense(s, 3, 2, 1, b.data(), x.data()), {4, 0});
  gave(clsolve_schur_expand(s, 3, 2, 1, b.data(), y.data(), x.data()), {1, 2, 3});
  gave(clsolve_schur_determinant(s, x.data(), &logarithm), {1});
  BOOST_TEST(std::abs(logarithm - std::log(2)) < 1e-5);
  std::array<std::int64_t, 3> counts{};
  gave(clsolve_schur_inertia(s, counts.data()), {});
  BOOST_TEST((counts == std::array<std::int64_t, 3>{1, 0, 0}));
  BOOST_TEST(clsolve_schur_matrix(s, 3, x.data()) == CLSOLVE_INVALID_ARGUMENT);
  clsolve_schur_destroy(s);
}

BOOST_FIXTURE_TEST_CASE(a_batch_gives_each_member_a_status_through_the_c_interface, c_chain) {
  const std::array<std::int32_t, 3> offsets{0, 2, 4};
  const std::array<std::int32_t, 4> columns{0, 1, 0, 1};
  const std::array<float, 8> values{2, 1, 0, 4, 1, 1, 1, 1};
  clsolve_batch* batch = nullptr;
  for (const int order : {CLSOLVE_COLUMN_MAJOR, CLSOLVE_ROW_MAJOR}) {
    clsolve_matrix_destroy(a);
    BOOST_REQUIRE(clsolve_matrix_compressed(CLSOLVE_FLOAT, order, CLSOLVE_ALL_ENTRIES, 2, 2, 4,
                                            CLSOLVE_INT32, 0, offsets.data(), columns.data(),
                                            values.data(), &a) == CLSOLVE_SUCCESS);
    BOOST_REQUIRE(clsolve_batch_create(on, "lu", a, nullptr, &batch) ==
                  (order == CLSOLVE_ROW_MAJOR ? CLSOLVE_SUCCESS : CLSOLVE_INVALID_ARGUMENT));
  }
  const std::array<float, 4> b{4, 8, 1, 2};
  std::array<int, 2> statuses{};
  std::array<double, 2> errors{};
  const auto solve = [&](std::int64_t entries) {
    return clsolve_batch_solve(batch, 2, entries, values.data(), 2, 1, b.data(), x.data(),
                               statuses.data(), errors.data());
  };
  BOOST_TEST(solve(3) == CLSOLVE_INVALID_ARGUMENT);
  BOOST_TEST(solve(4) == CLSOLVE_NUMERICAL_FAILURE);
  gave(statuses[0], {1, 2});
  BOOST_TEST(
      (statuses[1] == CLSOLVE_NUMERICAL_FAILURE && errors[0] < 1e-5 && std::isnan(errors[1])));

  const buffer<float> given(shared_context(), {2, 1, 0, 4, 4, 8});
  clsolve_batch_destroy(batch);
  clsolve_context_destroy(on);
  BOOST_REQUIRE(clsolve_context_wrap(shared_context().queue(), nullptr, &on) == CLSOLVE_SUCCESS);
  BOOST_REQUIRE(clsolve_batch_create(on, "lu", a, nullptr, &batch) == CLSOLVE_SUCCESS);
  const buffer<float> found(shared_context(), 2);
  BOOST_TEST(clsolve_batch_solve_buffers(batch, CLSOLVE_COLUMN_MAJOR, 1, 1, given.handle(), 0, 4,
                                         given.handle(), 4, 2, found.handle(), 0, 2, nullptr,
                                         nullptr) == CLSOLVE_SUCCESS);
  BOOST_TEST((found.read() == std::vector<float>{1, 2}));
  clsolve_batch_destroy(batch);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace clsolve::test
