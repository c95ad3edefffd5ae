#include <clsolve/error.hpp>
#include <clsolve/host_matrix.hpp>

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <utility>

namespace {

using matrix = clsolve::host_matrix<double>;
using entries = std::vector<clsolve::triplet<double>>;
using indices = std::vector<std::int32_t>;
using values = std::vector<double>;

void check_against_a_map(std::int32_t rows, std::int32_t cols, const entries& input) {
  using position = std::pair<std::int64_t, std::int64_t>;
  using listing = std::vector<std::pair<position, double>>;
  std::map<position, double> sums;
  for (const auto& [i, j, value] : input) sums[{i, j}] += value;
  listing stored;
  matrix::sparse(rows, cols, input).for_each([&](std::int64_t i, std::int64_t j, double value) {
    stored.emplace_back(position(i, j), value);
  });
  BOOST_TEST((stored == listing(sums.begin(), sums.end())));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(host_matrix)

BOOST_AUTO_TEST_CASE(sparse_sorts_sums_duplicates_and_keeps_zeros) {
  const auto a = matrix::sparse(5, 3, {{3, 2, 1}, {1, 2, 0}, {3, 2, 4}, {1, 0, 7}});
  BOOST_TEST(!a.is_dense());
  BOOST_TEST(a.offsets() == (indices{0, 0, 2, 2, 3, 3}));
  BOOST_TEST(a.columns() == (indices{0, 2, 2}));
  BOOST_TEST(a.values() == (values{7, 0, 5}));
}

BOOST_AUTO_TEST_CASE(sparse_takes_entries_in_any_order) {
  constexpr std::int32_t rows = 20;
  for (const std::int32_t cols : {1, 2, 30, 65'536, 65'537, 2'147'483'647})
    BOOST_TEST_CONTEXT("columns and seed " << cols) {
      std::mt19937 random(static_cast<unsigned>(cols));
      const auto below = [&](std::int32_t n) {
        return std::uniform_int_distribution(0, n - 1)(random);
      };
      entries input{{0, cols - 1, 1}};
      for (int k = 0; k < 500; ++k) input.push_back({below(rows), below(cols), below(999) / 7.0});
      check_against_a_map(rows, cols, input);
      std::ranges::sort(input, {}, &clsolve::triplet<double>::col);
      check_against_a_map(rows, cols, input);
      std::ranges::sort(input, {}, &clsolve::triplet<double>::row);
      check_against_a_map(rows, cols, input);
    }
}

BOOST_AUTO_TEST_CASE(converts_between_dense_and_sparse) {
  const auto dense = matrix::dense(2, 3, {1, 0, 0, 2, 3, 4});
  const auto sparse = dense.to_sparse();
  BOOST_TEST(sparse.offsets() == (indices{0, 2, 4}));
  BOOST_TEST(sparse.columns() == (indices{0, 2, 1, 2}));
  BOOST_TEST(sparse.values() == (values{1, 3, 2, 4}));
  BOOST_TEST(sparse.to_dense().is_dense());
  BOOST_TEST(sparse.to_dense().values() == dense.values());
  BOOST_TEST(matrix::sparse(1, 1, {{0, 0, 0}}).to_sparse().values() == values{0});
}

BOOST_AUTO_TEST_CASE(empty_matrices_keep_their_kind_and_shape) {
  BOOST_TEST(matrix().is_dense());
  BOOST_TEST(matrix().to_sparse().offsets() == indices{0});
  BOOST_TEST(matrix::sparse(0, 4, {}).to_dense().cols() == 4);
}

BOOST_AUTO_TEST_CASE(refuses_malformed_input) {
  BOOST_CHECK_THROW(matrix::dense(2, 2, {1, 2, 3}), clsolve::error);
  BOOST_CHECK_THROW(matrix::dense(-1, -1, {1}), clsolve::error);
  BOOST_CHECK_THROW(matrix::sparse(std::int64_t{1} << 31, 1, {}), clsolve::error);
  for (const auto& entry : entries{{-1, 0, 1}, {0, -1, 1}, {2, 0, 1}, {0, 3, 1}})
    BOOST_CHECK_THROW(matrix::sparse(2, 3, {entry}), clsolve::error);
}

BOOST_AUTO_TEST_CASE(compressed_rows_are_checked_sorted_and_summed) {
  using matrix = clsolve::host_matrix<double>;
  const auto a = matrix::csr(2, 3, {1, 4, 5, 99}, {3, 1, 3, 2, 99}, {1, 2, 4, 8, 99},
                             clsolve::index_base::one);
  BOOST_TEST(a.offsets() == std::vector({0, 2, 3}));
  BOOST_TEST(a.columns() == std::vector({0, 2, 1}));
  BOOST_TEST(a.values() == std::vector<double>({2, 5, 8}));
  BOOST_CHECK_THROW(matrix::csr(2, 2, {0, 1}, {0}, {1}), clsolve::error);
  BOOST_CHECK_THROW(matrix::csr(1, 2, {1, 2}, {0, 1}, {1, 1}), clsolve::error);
  BOOST_CHECK_THROW(matrix::csr(2, 2, {0, 2, 1}, {0, 1}, {1, 1}), clsolve::error);
  BOOST_CHECK_THROW(matrix::csr(1, 2, {0, 2}, {0, 1}, {1}), clsolve::error);
  BOOST_CHECK_THROW(matrix::csr(1, 2, {0, 1}, {2}, {1}), clsolve::error);
}

BOOST_AUTO_TEST_SUITE_END()
