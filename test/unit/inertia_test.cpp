// Sparse factors of thousands of awkward matrices, against eigenvalues in higher precision.

#include "support/sparse.hpp"

#include "problems/residual.hpp"

#include <clsolve/clsolve.h>

namespace clsolve::test {
namespace {

using real_rows = std::vector<std::vector<long double>>;

/// By Jacobi's rotations.
std::vector<long double> eigenvalues_of(real_rows a) {
  const std::size_t n = a.size();
  for (bool rotated = true; std::exchange(rotated, false);)
    for (std::size_t p = 0; p < n; ++p)
      for (std::size_t q = p + 1; q < n; ++q) {
        if (std::abs(a[p][q]) < 1e-19L) continue;
        rotated = true;
        const long double ratio = (a[q][q] - a[p][p]) / (2 * a[p][q]);
        const long double t =
            std::copysign(1.0L, ratio) / (std::abs(ratio) + std::sqrt(ratio * ratio + 1));
        const long double c = 1 / std::sqrt(t * t + 1);
        const auto rotate = [&](long double& u, long double& v) {
          std::tie(u, v) = std::pair(c * (u - t * v), c * (t * u + v));
        };
        for (std::vector<long double>& row : a) rotate(row[p], row[q]);
        for (std::size_t k = 0; k < n; ++k) rotate(a[p][k], a[q][k]);
        a[p][q] = a[q][p] = 0;
      }
  std::vector<long double> values(n);
  for (std::size_t k = 0; k < n; ++k) values[k] = a[k][k];
  return values;
}

/// Small integers keep a dependent row exactly so.
class awkward_matrices {
 public:
  explicit awkward_matrices(random_source& random) : random_(random) {}

  real_rows make(extent kind, bool symmetric) {
    symmetric_ = symmetric;
    n_ = 3 + random_.below(symmetric ? 30 : 15);
    a_.assign(n_, std::vector<long double>(n_));
    if (kind == 0) constraints();
    if (kind == 1) cycle();
    if (kind >= 2) scatter(0, n_, 0, n_, n_ * (1 + random_.below(3)), kind == 3);
    for (extent k = kind == 3 ? 1 + random_.below(3) : random_.below(4) - 2; k > 0; --k)
      make_dependent();
    return a_;
  }

 private:
  long double integer() { return (1 + random_.below(4)) * (random_.below(2) == 0 ? 1 : -1); }

  void set(extent i, extent j, long double value) {
    a_[i][j] = value;
    if (i != j) a_[j][i] = symmetric_ ? value : integer() * std::abs(value) * random_.below(2);
  }

  void scatter(extent top, extent rows, extent left, extent cols, extent count, bool on_diagonal) {
    while (count-- > 0) {
      const extent i = top + random_.below(rows);
      const extent j = left + random_.below(cols);
      if (i != j || on_diagonal) set(i, j, integer());
    }
  }

  /// An interior point method's: the Hessian is semidefinite or worse, with weights of any size.
  void constraints() {
    const extent m = 1 + random_.below(n_ / 2);
    const extent free = n_ - m;
    scatter(0, free, 0, free, random_.below(free), true);
    scatter(free, m, 0, free, 3 * m, true);
    for (extent k = 0; k < free; ++k)
      if (random_.below(4) > 0) a_[k][k] += std::exp2(-static_cast<long double>(random_.below(36)));
  }

  void cycle() {
    const extent stride = 1 + random_.below(2);
    for (extent k = 0; k < n_; ++k) {
      set(k, (k + stride) % n_, random_.below(3) == 0 ? integer() : 1);
      if (random_.below(3) == 0) a_[k][k] = integer() / 1024;
    }
  }

  /// A row becomes the sum of two others, and so does a column.
  void make_dependent() {
    extent k = random_.below(n_);
    for (extent j = 0; j < n_; ++j) a_[k][j] = a_[(k + 1) % n_][j] + a_[(k + 2) % n_][j];
    if (!symmetric_) k = random_.below(n_);
    for (extent i = 0; i < n_; ++i) a_[i][k] = a_[i][(k + 1) % n_] + a_[i][(k + 2) % n_];
  }

  random_source& random_;
  bool symmetric_ = true;
  extent n_ = 0;
  real_rows a_;
};

/// Its eigenvalues are A's singular values, with each sign.
real_rows augmented(const real_rows& a) {
  const std::size_t n = a.size();
  real_rows both(2 * n, std::vector<long double>(2 * n));
  for (std::size_t i = 0; i < n; ++i)
    for (std::size_t j = 0; j < n; ++j) both[i][n + j] = both[n + j][i] = a[i][j];
  return both;
}

/// Exactly, by elimination modulo a prime. The entries are multiples of 2^-40.
extent nullity_of(const real_rows& a) {
  constexpr std::int64_t prime = 2147483647;
  std::vector<std::vector<std::int64_t>> rows;
  for (const std::vector<long double>& row : a) {
    rows.emplace_back();
    for (const long double value : row)
      rows.back().push_back(std::llround(value * 0x1p40L) % prime);
  }
  for (std::size_t j = 0; j < a.size(); ++j) {
    const auto found = std::ranges::find_if(rows, [&](const auto& row) { return row[j] != 0; });
    if (found == rows.end()) continue;
    const std::vector<std::int64_t> pivot = *found;
    rows.erase(found);
    for (std::vector<std::int64_t>& row : rows)
      for (std::size_t k = a.size(); k-- > j;)
        row[k] = (row[k] * pivot[j] - pivot[k] * row[j]) % prime;
  }
  return std::ssize(rows);
}

real_rows scaled(real_rows a, const std::vector<double>& rows, const std::vector<double>& columns) {
  for (std::size_t i = 0; i < a.size(); ++i)
    for (std::size_t j = 0; j < a.size(); ++j) a[i][j] *= rows[i] * columns[j];
  return a;
}

host_matrix<double> as_sparse(const real_rows& a) {
  std::vector<triplet<double>> entries;
  for (std::int32_t i = 0; i < std::ssize(a); ++i)
    for (std::int32_t j = 0; j < std::ssize(a); ++j)
      if (a[i][j] != 0) entries.push_back({i, j, static_cast<double>(a[i][j])});
  return host_matrix<double>::sparse(std::ssize(a), std::ssize(a), entries);
}

void check_a_solve(random_source& random, const direct_factors<double>& factors,
                   const host_matrix<double>& a, const preparation& by, bool is_well_conditioned) {
  const context& ctx = shared_context();
  const extent n = a.rows();
  std::vector<double> x = random.vector<double>(n, 1, 2);
  for (extent k = 0; k < n; ++k) x[k] *= by.column_scales()[k];
  const auto exact = problems::product(a, x);
  const buffer<double> b(ctx, std::vector<double>(exact.begin(), exact.end()));
  buffer<double> found(ctx, n);
  const direct_report report = factors.solve(b, found);
  BOOST_TEST(
      (report.ok() || (!is_well_conditioned && report.outcome() == solve_outcome::ill_conditioned)),
      report.reason());
  BOOST_TEST((!report.ok() || factors.rank() == n || problems::largest(exact) == 0));
  if (!is_well_conditioned) return;
  double error = 0;
  const std::vector<double> solved = found.read();
  for (extent k = 0; k < n; ++k) error = std::max(error, std::abs(solved[k] / x[k] - 1));
  BOOST_TEST(error < 1e-7);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(inertias, on_device)

BOOST_AUTO_TEST_CASE(the_inertia_and_the_rank_are_exact_and_systems_are_solved) {
  if (!device_has<double>()) return;
  awkward_matrices matrices(random);
  extent judged = 0;
  for (extent turn = 0; turn < 4000; ++turn) {
    const bool symmetric = turn / 4 % 3 > 0;
    const real_rows plain = matrices.make(turn % 4, symmetric);
    const extent n = std::ssize(plain);
    std::vector<double> units(n, 1);
    for (double& unit : units)
      if (turn % 5 == 0) unit = std::exp2(static_cast<double>(random.below(41) - 20));
    const real_rows given = scaled(plain, units, units);
    const host_matrix<double> a = as_sparse(given);

    const preparation by = equilibrate(a);
    const real_rows even =
        scaled(given, by.row_scales(), symmetric ? by.row_scales() : by.column_scales());
    const std::vector<long double> values = eigenvalues_of(symmetric ? even : augmented(even));
    const auto count = [&](long double low, long double high) {
      return std::ranges::count_if(values, [&](long double v) { return v > low && v <= high; });
    };
    const extent zeros = nullity_of(plain);
    if (count(-1e-12L, 1e-12L) != (symmetric ? zeros : 2 * zeros)) continue;
    ++judged;

    BOOST_TEST_INFO_SCOPE("matrix " << turn << " of order " << n);
    const direct_factors<double> factors(
        direct_analysis<double>(ctx, a,
                                {.kind = symmetric ? factorization::ldl : factorization::lu,
                                 .match = turn % 7 == 1 ? std::optional(false) : std::nullopt}));
    BOOST_TEST(n - factors.rank() == zeros);
    if (symmetric) BOOST_TEST(factors.inertia().negative() == count(-HUGE_VALL, -1e-12L));

    check_a_solve(random, factors, a, by, count(-1e-6L, 1e-6L) == 0);
  }
  BOOST_TEST(judged > 3500);
}

BOOST_AUTO_TEST_CASE(a_zero_that_long_sums_have_blurred_is_found) {
  if (!device_has<double>()) return;
  // A transport problem: the supplies add up to the demands, so one constraint is redundant.
  constexpr std::int32_t towns = 150;
  constexpr std::int32_t routes = towns * towns;
  std::vector<triplet<double>> entries;
  for (std::int32_t k = 0; k < routes; ++k)
    entries.insert(
        entries.end(),
        {{k, k, 0.99999999}, {routes + k / towns, k, 1}, {routes + towns + k % towns, k, 1}});
  const direct_factors<double> factors(direct_analysis<double>(
      ctx, host_matrix<double>::sparse(routes + 2 * towns, routes + 2 * towns, entries),
      {.kind = factorization::ldl}));
  BOOST_TEST(factors.inertia().zero() == 1);
  BOOST_TEST(factors.inertia().negative() == 2 * towns - 1);
}

BOOST_AUTO_TEST_CASE(factors_in_single_precision_give_the_double_matrix_s_inertia) {
  if (!device_has<double>()) return;
  for (const double gap : {0.0, 1e-9, -1e-9, 1e-6}) {
    const direct_factors<double> factors(
        direct_analysis<double>(ctx, sparse<double>({{1, 1}, {1, 1 - gap}}),
                                {.kind = factorization::ldl, .single_precision = true}));
    BOOST_TEST(factors.inertia().zero() == (gap == 0 ? 1 : 0));
    BOOST_TEST(factors.inertia().negative() == (gap > 0 ? 1 : 0));
  }
}

BOOST_AUTO_TEST_CASE(cholesky_knows_a_pivot_that_only_rounding_left_positive) {
  const direct_factors<float> factors(direct_analysis<float>(
      ctx, sparse<float>({{1, 1}, {1, 1 + 0x1p-23L}}), {.kind = factorization::cholesky}));
  BOOST_TEST(factors.rank() == 1);
}

BOOST_AUTO_TEST_CASE(units_that_hide_a_strong_diagonal_leave_the_rank_whole) {
  if (!device_has<double>()) return;
  constexpr std::int32_t side = 20;
  constexpr std::int32_t n = side * side;
  std::vector<int> units(n);
  for (int& unit : units) unit = static_cast<int>(random.below(133)) - 66;
  std::vector<triplet<double>> entries;
  for (std::int32_t p = 0; p < n; ++p) {
    entries.push_back({p, p, 4});
    for (const std::int32_t q : {p - 1, p - side})
      if (q >= 0)
        entries.insert(entries.end(), {{p, q, -std::ldexp(1.0, units[p] - units[q])},
                                       {q, p, -std::ldexp(1.0, units[q] - units[p])}});
  }
  const direct_factors<double> factors(
      direct_analysis<double>(ctx, host_matrix<double>::sparse(n, n, entries)));
  BOOST_TEST(factors.rank() == n);
}

BOOST_AUTO_TEST_CASE(c_programs_get_the_rank_and_the_null_vectors) {
  const std::array<float, 4> by_columns{1, 3, 2, 6};
  clsolve_context* on = nullptr;
  clsolve_matrix* a = nullptr;
  clsolve_factors* factors = nullptr;
  BOOST_REQUIRE(clsolve_context_create(nullptr, &on) == CLSOLVE_SUCCESS);
  BOOST_REQUIRE(clsolve_matrix_dense(CLSOLVE_FLOAT, CLSOLVE_COLUMN_MAJOR, 2, 2, by_columns.data(),
                                     2, &a) == CLSOLVE_SUCCESS);
  BOOST_REQUIRE(clsolve_factors_create(on, "lu", a, nullptr, &factors) == CLSOLVE_SUCCESS);
  std::int64_t rank = 0;
  BOOST_TEST((clsolve_factors_rank(factors, &rank) == CLSOLVE_SUCCESS && rank == 1));
  std::array<float, 2> z{};
  BOOST_TEST(clsolve_factors_null_vectors(factors, CLSOLVE_NO_TRANS, 2, 1, z.data()) ==
             CLSOLVE_SUCCESS);
  BOOST_TEST(std::abs(z[0] / z[1] + 2) < 1e-6);
  BOOST_TEST(clsolve_factors_null_vectors(factors, CLSOLVE_TRANS, 2, 1, z.data()) ==
             CLSOLVE_SUCCESS);
  BOOST_TEST(std::abs(z[0] / z[1] + 3) < 1e-6);
  BOOST_TEST(clsolve_factors_null_vectors(factors, CLSOLVE_NO_TRANS, 2, 2, z.data()) !=
             CLSOLVE_SUCCESS);
  clsolve_factors_destroy(factors);
  clsolve_matrix_destroy(a);
  clsolve_context_destroy(on);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace clsolve::test
