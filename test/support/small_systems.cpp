#include "support/small_systems.hpp"

#include <boost/multiprecision/cpp_bin_float.hpp>

namespace clsolve::test {
namespace {

using square = std::vector<std::vector<double>>;

double whole_number(random_source& random) {
  return static_cast<double>((1 + random.below(9)) * (2 * random.below(2) - 1));
}

/// With a full diagonal, and a few more entries in each row.
square general_square(random_source& random, extent n, bool symmetric) {
  square a(n, std::vector<double>(n));
  const extent most = 1 + random.below(4);
  for (extent i = 0; i < n; ++i) {
    a[i][i] = whole_number(random);
    for (extent k = random.below(most + 1); k > 0; --k) {
      const extent j = random.below(n);
      a[i][j] = whole_number(random);
      if (symmetric) a[j][i] = a[i][j];
    }
  }
  return a;
}

/// The last row is the sum of two others, but for `miss` on its diagonal.
square with_dependent_row(random_source& random, extent n, double miss) {
  square a = general_square(random, n, false);
  a[0][n - 1] = whole_number(random);
  for (extent j = 0; j < n; ++j) a[n - 1][j] = a[0][j] + 2 * a[n / 2][j];
  a[n - 1][n - 1] += miss;
  return a;
}

/// Its weights span six digits. Each of its parts floats, unless `held` ties one node down.
square laplacian_square(random_source& random, extent n, double held) {
  square a(n, std::vector<double>(n));
  const extent parts = held > 0 ? 1 : 1 + random.below(2);
  for (extent i = parts; i < n; ++i) {
    for (extent k = 1 + random.below(2); k > 0; --k) {
      const extent j = i - parts * (1 + random.below(i / parts));
      const double weight = std::ldexp(1, static_cast<int>(random.below(20)));
      a[i][j] = a[j][i] -= weight;
      a[i][i] += weight;
      a[j][j] += weight;
    }
  }
  a[0][0] += held;
  return a;
}

/// [H B^T; B -d I], where H spans twelve digits, as it does late in an interior-point method.
square kkt_square(random_source& random, extent n) {
  square a(n, std::vector<double>(n));
  const extent first = n - n / 3;
  const double regularisation = random.below(2) == 0 ? 0 : 0x1p-26;
  const extent spread = 20 * random.below(2);
  for (extent i = 0; i < first; ++i)
    a[i][i] = std::ldexp(1, static_cast<int>(random.below(2 * spread + 1) - spread));
  for (extent i = first; i < n; ++i) {
    a[i][i] = -regularisation;
    for (const extent j : {i - first, random.below(first), random.below(first)})
      a[i][j] = a[j][i] = whole_number(random);
  }
  return a;
}

square square_of_kind(random_source& random, int kind, extent n) {
  switch (kind) {
    case 0: {
      square a = general_square(random, n, false);
      for (extent i = n - 1; i > 0; --i) std::swap(a[i], a[random.below(i + 1)]);
      return a;
    }
    case 1:
      return with_dependent_row(random, n, std::ldexp(1, -static_cast<int>(random.below(32))));
    case 2: return with_dependent_row(random, n, 0);
    case 3: return laplacian_square(random, n, std::ldexp(1, -static_cast<int>(random.below(12))));
    case 4: return general_square(random, n, true);
    case 5: return kkt_square(random, n);
    default: return laplacian_square(random, n, 0);
  }
}

/// The rank of the first `cols` columns, in arithmetic modulo a prime. Each entry is a whole number
/// of 2^-32.
extent exact_rank(const square& a, extent cols) {
  constexpr std::int64_t prime = 2147483647;
  std::vector<std::vector<std::int64_t>> rows;
  for (const std::vector<double>& row : a) {
    rows.emplace_back();
    for (extent j = 0; j < cols; ++j)
      rows.back().push_back(static_cast<std::int64_t>(std::fmod(std::ldexp(row[j], 32), prime)));
  }
  extent rank = 0;
  for (extent j = 0; j < cols; ++j) {
    const auto pivot =
        std::find_if(rows.begin() + rank, rows.end(), [&](const auto& row) { return row[j] != 0; });
    if (pivot == rows.end()) continue;
    std::swap(*pivot, rows[rank]);
    for (extent i = rank + 1; i < std::ssize(rows); ++i)
      for (extent c = cols - 1; c >= j; --c)
        rows[i][c] = (rows[i][c] * rows[rank][j] - rows[rank][c] * rows[i][j]) % prime;
    ++rank;
  }
  return rank;
}

/// Gauss and Jordan's elimination of [A b I], which gives x and the condition number.
void solve_in_extended_precision(const square& with_b, small_system& s) {
  const extent n = std::ssize(with_b);
  std::vector<std::vector<long double>> m;
  const auto norm_from = [&](extent first) {
    long double norm = 0;
    for (const auto& row : m) {
      long double sum = 0;
      for (extent j = first; j < first + n; ++j) sum += std::abs(row[j]);
      norm = std::max(norm, sum);
    }
    return static_cast<double>(norm);
  };
  for (extent i = 0; i < n; ++i) {
    m.emplace_back(with_b[i].begin(), with_b[i].end()).resize(2 * n + 1);
    m[i][n + 1 + i] = 1;
  }
  const double norm = norm_from(0);
  for (extent k = 0; k < n; ++k) {
    std::swap(m[k], *std::ranges::max_element(m.begin() + k, m.end(), {},
                                              [&](const auto& row) { return std::abs(row[k]); }));
    for (extent j = 2 * n; j >= k; --j) m[k][j] /= m[k][k];
    for (extent i = 0; i < n; ++i)
      for (extent j = 2 * n; j >= k && i != k; --j) m[i][j] -= m[i][k] * m[k][j];
  }
  // Refinement makes each element right, whatever the condition number.
  using wide = boost::multiprecision::cpp_bin_float_50;
  std::vector<wide> x(n);
  for (int round = 0; round < 4; ++round) {
    std::vector<long double> r(n);
    for (extent i = 0; i < n; ++i) {
      wide sum = with_b[i][n];
      for (const auto& [j, value] : s.known.rows[i]) sum -= value * x[j];
      r[i] = static_cast<long double>(sum);
    }
    for (extent i = 0; i < n; ++i)
      x[i] += std::inner_product(r.begin(), r.end(), m[i].begin() + n + 1, 0.0L);
  }
  for (extent i = 0; i < n; ++i) s.known.x[i] = static_cast<double>(x[i]);
  s.condition = norm * norm_from(n + 1);
}

}  // namespace

small_system small_system_number(random_source& random, int k, int widest) {
  const extent n = 4 + random.below(random.below(4) == 0 ? 60 : 20);
  square a = square_of_kind(random, k % 7, n);
  small_system s{{stored_rows<double>(n), {}, std::vector<double>(n), std::vector<double>(n, 1)}};
  std::vector<double> x(n);
  for (double& value : x) value = whole_number(random);
  const bool from_x = random.below(2) == 0;
  for (extent i = 0; i < n; ++i) {
    for (extent j = 0; j < n; ++j)
      if (a[i][j] != 0) s.known.rows[i].emplace_back(j, a[i][j]);
    s.known.b.push_back(from_x ? std::inner_product(x.begin(), x.end(), a[i].begin(), 0.0) : x[i]);
    a[i].push_back(s.known.b[i]);
  }
  const extent rank = exact_rank(a, n);
  s.is_consistent = exact_rank(a, n + 1) == rank;
  s.condition = HUGE_VAL;
  if (rank == n) solve_in_extended_precision(a, s);
  s.known.units.assign(n, rank == n ? static_cast<double>(problems::largest(s.known.x)) : 1);

  const int width = k % 3 * widest / 2;
  const std::vector<int> rows = random_exponents(random, n, width);
  s.known.rescale(rows, random.below(2) == 0 ? rows : random_exponents(random, n, width));
  return s;
}

double relative_error(const std::vector<double>& x, const std::vector<double>& right) {
  return static_cast<double>(problems::largest(problems::difference(x, right)) /
                             problems::largest(right));
}

void check_answer(const small_system& s, const solver_report& report, const std::vector<double>& x,
                  double easy, double epsilon) {
  std::ostringstream story;
  story << "condition " << s.condition << ", " << report.message() << ", estimate "
        << report.forward_error().value_or(0);
  for (const solver_attempt& a : report.attempts())
    story << "; " << a.description() << ' ' << a.reason();
  BOOST_TEST_INFO_SCOPE(story.str());
  BOOST_TEST((report.ok() || s.condition > easy));
  if (!report.ok()) return;
  BOOST_TEST(s.is_consistent);
  if (std::isfinite(s.condition)) {
    BOOST_TEST(s.known.error_of(x) <= std::max(1e-5, 100 * s.condition * epsilon));
  } else {
    BOOST_TEST(problems::accuracy_of(s.known.matrix(), x, s.known.b).backward_error <= 1e-8);
  }
}

}  // namespace clsolve::test
