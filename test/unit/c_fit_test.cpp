#include <clsolve/clsolve.h>

#include "support/setting.hpp"

namespace clsolve::test {

BOOST_AUTO_TEST_SUITE(contexts)

BOOST_AUTO_TEST_CASE(least_squares_through_the_c_interface) {
  // The line 1 + 2 t through t = 0, 1, 2, 3, with errors 1, -1, -1, 1.
  const std::array<std::int32_t, 3> offsets{0, 4, 7};
  const std::array<std::int32_t, 7> rows{0, 1, 2, 3, 1, 2, 3};
  const std::array<float, 7> values{1, 1, 1, 1, 1, 2, 3};
  const std::array<float, 8> by_columns{1, 1, 1, 1, 0, 1, 2, 3};
  std::array<float, 4> b{2, 2, 4, 8};
  clsolve_context* on = nullptr;
  clsolve_matrix* sparse = nullptr;
  clsolve_matrix* dense = nullptr;
  BOOST_REQUIRE(clsolve_context_create(nullptr, &on) == CLSOLVE_SUCCESS);
  BOOST_REQUIRE(clsolve_matrix_compressed(CLSOLVE_FLOAT, CLSOLVE_COLUMN_MAJOR, CLSOLVE_ALL_ENTRIES,
                                          4, 2, 7, CLSOLVE_INT32, 0, offsets.data(), rows.data(),
                                          values.data(), &sparse) == CLSOLVE_SUCCESS);
  BOOST_REQUIRE(clsolve_matrix_dense(CLSOLVE_FLOAT, CLSOLVE_COLUMN_MAJOR, 4, 2, by_columns.data(),
                                     4, &dense) == CLSOLVE_SUCCESS);
  for (const clsolve_matrix* a : {sparse, dense}) {
    std::array<float, 2> x{};
    std::int64_t rank = 0;
    double norm = 0;
    int used_qr = -1;
    BOOST_TEST(clsolve_least_squares(on, a, 4, 2, 1, b.data(), x.data(), &rank, &norm, &used_qr) ==
               CLSOLVE_SUCCESS);
    BOOST_TEST(std::abs(x[0] - 1) + std::abs(x[1] - 2) + std::abs(norm - 2) < 1e-5);
    BOOST_TEST((rank == 2 && used_qr == (a == dense ? 1 : 0)));
  }

  std::array<float, 2> x{7, 7};
  const auto status = [&](std::int64_t b_rows, std::int64_t cols, const float* given) {
    return clsolve_least_squares(on, sparse, b_rows, 2, cols, given, x.data(), nullptr, nullptr,
                                 nullptr);
  };
  BOOST_TEST(status(4, 0, nullptr) == CLSOLVE_SUCCESS);
  BOOST_TEST(status(4, 1, nullptr) == CLSOLVE_INVALID_ARGUMENT);
  BOOST_TEST(status(3, 1, b.data()) == CLSOLVE_INVALID_ARGUMENT);
  BOOST_TEST(status(4, -1, b.data()) == CLSOLVE_INVALID_ARGUMENT);
  b[1] = not_a_number<float>();
  BOOST_TEST(status(4, 1, b.data()) == CLSOLVE_NUMERICAL_FAILURE);
  BOOST_TEST((x[0] == 7 && x[1] == 7));
  clsolve_matrix_destroy(dense);
  clsolve_matrix_destroy(sparse);
  clsolve_context_destroy(on);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
