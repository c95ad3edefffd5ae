#include "support/sparse.hpp"

#include "problems/residual.hpp"

#include <numeric>

namespace clsolve::test {
namespace {

/// With a hidden permutation among its entries, whose sizes span twelve decades.
host_matrix<double> wild(random_source& random, std::int32_t n, extent others) {
  std::vector<std::int32_t> hidden(n);
  for (std::int32_t i = 0; i < n; ++i) std::swap(hidden[i] = i, hidden[random.below(i + 1)]);
  std::vector<triplet<double>> entries;
  for (std::int32_t i = 0; i < n; ++i)
    for (extent k = 0; k <= others; ++k)
      entries.push_back({i, k == 0 ? hidden[i] : static_cast<std::int32_t>(random.below(n)),
                         std::pow(10.0, random.uniform(-6, 6))});
  return host_matrix<double>::sparse(n, n, entries);
}

long double diagonal_product(const table& a, const std::vector<std::int32_t>& rows) {
  long double product = 1;
  for (extent j = 0; j < a.cols(); ++j) product *= std::abs(a(rows[j], j));
  return product;
}

extent bandwidth_of(const host_matrix<double>& a) {
  extent width = 0;
  a.for_each([&](extent i, extent j, double) { width = std::max(width, std::abs(i - j)); });
  return width;
}

preparation random_order(random_source& random, extent n) {
  preparation::parts parts{
      preparation(n).row_order(), {}, std::vector(n, 1.0), std::vector(n, 1.0)};
  for (extent i = 0; i < n; ++i)
    std::swap(parts.row_order[i], parts.row_order[random.below(i + 1)]);
  parts.column_order = parts.row_order;
  return preparation(parts);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(preparations)

BOOST_AUTO_TEST_CASE(the_matching_has_the_largest_product_of_all) {
  random_source random = seeded();
  for (int round = 0; round < 60; ++round) {
    const host_matrix<double> a = wild(random, 1 + round % 6, 3);
    const table all = to_table(rows_of(a), a.cols());
    std::vector<std::int32_t> rows = preparation(a.rows()).row_order();
    long double best = diagonal_product(all, rows);
    while (std::ranges::next_permutation(rows).found)
      best = std::max(best, diagonal_product(all, rows));
    BOOST_TEST(diagonal_product(all, match_diagonal(a).row_order()) == best,
               boost::test_tools::tolerance(1e-9L));
  }
}

// Each of two scales is rounded by up to the square root of 2.
BOOST_AUTO_TEST_CASE(its_scaling_puts_the_largest_entries_on_the_diagonal) {
  random_source random = seeded();
  const host_matrix<double> a = wild(random, 2000, 4);
  extent near_one = 0;
  extent too_large = 0;
  match_diagonal(a).matrix(a).for_each([&](extent i, extent j, double value) {
    near_one += i == j && value > 0.499 ? 1 : 0;
    too_large += value > 2.001 ? 1 : 0;
  });
  BOOST_TEST(near_one == a.rows());
  BOOST_TEST(too_large == 0);
}

// The searches would grow too long here, so the auctions do the work.
BOOST_AUTO_TEST_CASE(a_large_random_graph_is_matched_or_refused) {
  random_source random = seeded();
  const std::int32_t n = 20000;
  std::vector<triplet<double>> entries;
  for (std::int32_t k = 0; k < 5 * n; ++k)
    entries.push_back({k % n, k < n ? (k + 1) % n : static_cast<std::int32_t>(random.below(n)),
                       random.uniform(0.01, 1)});
  const auto a = host_matrix<double>::sparse(n, n, entries);
  extent wrong = 0;
  extent on_diagonal = 0;
  match_diagonal(a).matrix(a).for_each([&](extent i, extent j, double value) {
    on_diagonal += i == j ? 1 : 0;
    wrong += value > 2.001 || (i == j && value < 0.499) ? 1 : 0;
  });
  BOOST_TEST((wrong == 0 && on_diagonal == n));
  for (triplet<double>& e : entries)
    if (e.row >= n - 2) e.col = 0;
  entries.insert(entries.end(), {{0, n - 1, 1}, {1, n - 2, 1}});
  check_throws([&] { match_diagonal(host_matrix<double>::sparse(n, n, entries)); }, "one of 2 rows",
               error_code::numerical_failure);
}

BOOST_AUTO_TEST_CASE(a_shuffled_grid_of_equal_entries_is_matched_without_scaling) {
  random_source random = seeded();
  const std::int32_t side = 200;
  const std::int32_t n = side * side;
  std::vector<std::int32_t> names = preparation(n).row_order();
  for (std::int32_t k = 1; k < n; ++k) std::swap(names[k], names[random.below(k + 1)]);
  std::vector<triplet<double>> entries;
  for (std::int32_t p = 0; p < n; ++p)
    for (const std::int32_t q : {p % side > 0 ? p - 1 : -1, p - side})
      if (q >= 0) entries.insert(entries.end(), {{names[p], names[q], 1}, {names[q], names[p], 1}});
  const auto a = host_matrix<double>::sparse(n, n, entries);
  extent on_diagonal = 0;
  extent scaled = 0;
  match_diagonal(a).matrix(a).for_each([&](extent i, extent j, double value) {
    on_diagonal += i == j ? 1 : 0;
    scaled += value == 1 ? 0 : 1;
  });
  BOOST_TEST((on_diagonal == a.rows() && scaled == 0));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_matched_is_named) {
  const auto refused = [](const table& a, std::string_view message) {
    check_throws([&] { match_diagonal(sparse<float>(a), index_base::one); }, message,
                 error_code::numerical_failure);
  };
  refused({{1, 1}, {0, 0}}, "row 2 is all zeros");
  refused({{0, 1}, {0, 1}}, "column 1 is all zeros");
  refused({{1, 1, 1}, {0, 0, 1}, {0, 0, 1}}, "row 2 cannot be matched");
  check_throws([] { match_diagonal(host_matrix<double>::sparse(1, 1, {{0, 0, 0.0}})); },
               "row 0 is all zeros", error_code::numerical_failure);
  check_throws([] { equilibrate(sparse<float>({{1, 2}})); }, "must be square");
  check_throws([] { minimum_degree(sparse<double>({{HUGE_VAL}})); }, "NaN or infinite");
}

BOOST_AUTO_TEST_CASE(equilibration_keeps_symmetry) {
  random_source random = seeded();
  std::vector<triplet<double>> entries;
  wild(random, 200, 3).for_each([&](extent i, extent j, double value) {
    if (i == j) return;
    entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
    entries.push_back({static_cast<std::int32_t>(j), static_cast<std::int32_t>(i), value});
  });
  const auto a = host_matrix<double>::sparse(201, 201, entries);
  const table b = to_table(rows_of(equilibrate(a).matrix(a)), 201);
  BOOST_TEST((b == b.transposed()));
  for (extent i = 0; i < 200; ++i) {
    long double largest = 0;
    for (extent j = 0; j < 200; ++j) largest = std::max(largest, std::abs(b(i, j)));
    BOOST_TEST((largest > 0.4 && largest < 2.5), "row " << i << " has " << largest);
  }
}

BOOST_AUTO_TEST_CASE(cuthill_mckee_finds_the_bands_of_many_components) {
  random_source random = seeded();
  const std::int32_t n = 60000;
  std::vector<triplet<double>> entries;
  for (std::int32_t i = 1; i < n; ++i)
    if (i < 1000 || i % 4 > 1) entries.push_back({i, i - 1, 1.0});
  const auto chains = random_order(random, n).matrix(host_matrix<double>::sparse(n, n, entries));
  BOOST_TEST(bandwidth_of(chains) > 1000);
  BOOST_TEST(bandwidth_of(reverse_cuthill_mckee(chains).matrix(chains)) == 1);
}

BOOST_AUTO_TEST_CASE(minimum_degree_leaves_a_full_row_until_last) {
  std::vector<triplet<double>> entries;
  for (std::int32_t i = 0; i < 50; ++i) entries.insert(entries.end(), {{i, i, 1.0}, {7, i, 1.0}});
  BOOST_TEST(minimum_degree(host_matrix<double>::sparse(50, 50, entries)).row_order().back() == 7);
  BOOST_TEST(minimum_degree(host_matrix<double>::sparse(3, 3, {})).row_order().size() == 3);
}

BOOST_AUTO_TEST_CASE(a_multicolour_order_has_few_levels) {
  const auto levels_of = [](const host_matrix<double>& a) {
    std::vector<int> lower(a.rows());
    std::vector<int> upper(a.rows());
    a.for_each([&](extent i, extent j, double /*value*/) {
      if (j < i) lower[i] = std::max(lower[i], lower[j] + 1);
      if (j > i) upper[j] = std::max(upper[j], upper[i] + 1);
    });
    return 1 + std::max(std::ranges::max(lower), std::ranges::max(upper));
  };
  const auto grid = problems::poisson3d<double>(9);
  BOOST_TEST(levels_of(grid) == 25);
  BOOST_TEST(levels_of(multicolour(grid).matrix(grid)) == 2);
  // Entries on one side of the diagonal are enough to keep rows apart.
  for (const std::int32_t side : {-1, 1}) {
    std::vector<triplet<double>> entries;
    for (std::int32_t i = 2; i < 98; ++i)
      entries.insert(entries.end(), {{i, i + side, 1.0}, {i, i + 2 * side, 1.0}});
    const auto band = host_matrix<double>::sparse(100, 100, entries);
    BOOST_TEST(levels_of(multicolour(band).matrix(band)) == 3);
  }
  BOOST_TEST(multicolour(host_matrix<double>::sparse(0, 0, {})).row_order().empty());
}

BOOST_AUTO_TEST_CASE(a_chain_of_them_keeps_the_solution) {
  random_source random = seeded();
  const host_matrix<double> a = wild(random, 40, 3);
  const preparation first = match_diagonal(a);
  const preparation all = first.then(equilibrate(first.matrix(a))).then(random_order(random, 40));
  const std::vector<double> y = random.vector<double>(40);
  const auto b = problems::product(a, all.solution(y));
  const std::vector<double> c = all.right_hand_side(std::vector<double>(b.begin(), b.end()));
  BOOST_TEST(problems::accuracy_of(all.matrix(a), y, c).backward_error <= epsilon<double>);
  check_throws([&] { all.solution(std::vector<double>(3)); }, "for 40 rows, not 3");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
