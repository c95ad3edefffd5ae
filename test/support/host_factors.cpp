#include "support/host_factors.hpp"

#include <cstdlib>

namespace clsolve::test {
namespace {

double worse(double worst, long double error) {
  return std::isnan(error) ? HUGE_VAL : std::max(worst, static_cast<double>(error));
}

sparse_table upper_factor(const sparse_table& factors, bool cholesky) {
  sparse_table u(factors.size());
  for (extent i = 0; i < std::ssize(factors); ++i) {
    for (const auto& [j, value] : factors[i]) {
      if (cholesky) u[j][i] = std::conj(value);
      if (!cholesky && j >= i) u[i][j] = value;
    }
  }
  return u;
}

}  // namespace

sparse_table with_host_fill(sparse_table a, int level) {
  const extent n = std::ssize(a);
  const extent never = extent{1} << 40;
  std::vector levels(n, std::vector(n, never));
  for (extent i = 0; i < n; ++i) {
    for (const auto& [j, value] : a[i]) levels[i][j] = 0;
    for (extent k = 0; k < i; ++k)
      for (extent j = k + 1; j < n; ++j)
        if (levels[i][k] + levels[k][j] < level)
          levels[i][j] = std::min(levels[i][j], levels[i][k] + levels[k][j] + 1);
    for (extent j = 0; j < n; ++j)
      if (levels[i][j] < never) a[i].try_emplace(j, 0);
  }
  return a;
}

sparse_table host_ilu(sparse_table a) {
  for (extent i = 0; i < std::ssize(a); ++i) {
    for (auto l = a[i].begin(); l->first < i; ++l) {
      const auto& earlier = a[l->first];
      l->second /= earlier.at(l->first);
      if (earlier.size() < a[i].size()) {
        for (auto u = earlier.upper_bound(l->first); u != earlier.end(); ++u)
          if (a[i].contains(u->first)) a[i][u->first] -= l->second * u->second;
      } else {
        for (auto e = std::next(l); e != a[i].end(); ++e)
          if (earlier.contains(e->first)) e->second -= l->second * earlier.at(e->first);
      }
    }
  }
  return a;
}

sparse_table host_ic(sparse_table a) {
  for (extent i = 0; i < std::ssize(a); ++i) {
    a[i].erase(a[i].upper_bound(i), a[i].end());
    for (auto& [j, value] : a[i]) {
      for (auto other = a[j].begin(); other->first < j; ++other)
        if (a[i].contains(other->first)) value -= a[i][other->first] * std::conj(other->second);
      value = j == i ? std::sqrt(value.real()) : value / a[j].at(j);
    }
  }
  return a;
}

std::vector<number> host_ilu_solve(const sparse_table& lu, std::vector<number> b) {
  const extent n = std::ssize(lu);
  for (extent i = 0; i < n; ++i)
    for (auto l = lu[i].begin(); l->first < i; ++l) b[i] -= l->second * b[l->first];
  for (extent i = n - 1; i >= 0; --i) {
    for (auto u = lu[i].upper_bound(i); u != lu[i].end(); ++u) b[i] -= u->second * b[u->first];
    b[i] /= lu[i].at(i);
  }
  return b;
}

double difference(const sparse_table& got, const sparse_table& expected) {
  double worst = got.size() == expected.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < got.size() && worst < HUGE_VAL; ++i) {
    if (got[i].size() != expected[i].size()) return HUGE_VAL;
    long double largest = 0;
    for (const auto& [j, value] : expected[i]) largest = std::max(largest, std::abs(value));
    for (const auto& [j, value] : expected[i])
      worst =
          worse(worst, got[i].contains(j) ? std::abs(got[i].at(j) - value) / largest : HUGE_VAL);
  }
  return worst;
}

double factorization_error(const sparse_table& a, const sparse_table& factors, bool cholesky) {
  const sparse_table u = upper_factor(factors, cholesky);
  double worst = 0;
  std::vector<number> product(a.size());
  std::vector<long double> size(a.size());
  for (extent i = 0; i < std::ssize(a); ++i) {
    for (const auto& [j, value] : factors[i]) product[j] = size[j] = 0;
    for (auto l = factors[i].begin(); l != factors[i].upper_bound(i); ++l) {
      const number multiple = l->first == i && !cholesky ? 1 : l->second;
      for (const auto& [j, value] : u[l->first]) {
        const number term = multiple * value;
        product[j] += term;
        size[j] += std::abs(term.real()) + std::abs(term.imag());
      }
    }
    for (const auto& [j, value] : factors[i]) {
      const long double error = std::abs(product[j] - (a[i].contains(j) ? a[i].at(j) : 0));
      if (error != 0) worst = worse(worst, error / size[j] / (factors[i].size() + 4));
    }
  }
  return worst;
}

std::vector<std::filesystem::path> collection() {
  const char* data = std::getenv("CLSOLVE_TEST_DATA");
  if (data == nullptr) skip("CLSOLVE_TEST_DATA does not name a folder of matrices");
  std::vector<std::filesystem::path> files;
  if (data == nullptr || tiny()) return files;
  for (const auto& file : std::filesystem::directory_iterator(std::string(data) + "/matrices"))
    if (file.path().stem().extension() == ".mtx") files.push_back(file);
  std::ranges::sort(files);
  return files;
}

}  // namespace clsolve::test
