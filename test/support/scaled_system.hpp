#pragma once

#include "support/sparse.hpp"

#include "problems/residual.hpp"

// Well-conditioned systems in awkward units, whose solutions are known without solving them.

namespace clsolve::test {

/// Five points on a square, with `shift` added to the diagonal. With `free` edges its rows sum to
/// `shift`. `drift` is added to the entries below the diagonal and taken from those above.
template <class T = double>
host_matrix<T> plate(std::int32_t side, double shift, bool free = false, double drift = 0) {
  std::vector<triplet<T>> entries;
  for (std::int32_t i = 0; i < side * side; ++i) {
    entries.push_back({i, i, narrow<T>((free ? 0 : 4) + shift)});
    for (const std::int32_t step : {1, side}) {
      if (i / step % side == 0) continue;
      entries.insert(entries.end(),
                     {{i, i - step, narrow<T>(drift - 1)}, {i - step, i, narrow<T>(-drift - 1)}});
      if (free) entries.insert(entries.end(), {{i, i, T(1)}, {i - step, i - step, T(1)}});
    }
  }
  return host_matrix<T>::sparse(extent{side} * side, extent{side} * side, entries);
}

/// A x, rounded once.
template <class T>
std::vector<T> times(const host_matrix<T>& a, const std::vector<T>& x) {
  const auto product = problems::product(a, x);
  std::vector<T> b(product.size());
  std::ranges::transform(product, b.begin(), narrow<T>);
  return b;
}

template <class T>
struct known_system {
  stored_rows<T> rows;
  std::vector<T> b;
  std::vector<T> x;
  /// The size against which each unknown's error counts.
  std::vector<double> units;

  extent size() const { return std::ssize(rows); }
  host_matrix<T> matrix() const { return to_host_matrix(rows); }

  /// The largest of any unknown, or infinity if one is not finite.
  double error_of(const std::vector<T>& found) const {
    double worst = found.size() == x.size() ? 0 : HUGE_VAL;
    for (std::size_t i = 0; i < found.size() && i < x.size(); ++i) {
      const double error = std::abs(found[i] - x[i]) / units[i];
      worst = std::max(worst, std::isfinite(error) ? error : HUGE_VAL);
    }
    return worst;
  }

  /// Multiplies row i by 2^row(i) and column j by 2^column(j), which rounds nothing.
  void rescale(const std::vector<int>& row, const std::vector<int>& column) {
    const auto power = [](int exponent) { return std::ldexp(real_of<T>(1), exponent); };
    for (extent i = 0; i < size(); ++i) {
      for (auto& [j, value] : rows[i]) value *= power(row[i] + column[j]);
      b[i] *= power(row[i]);
      x[i] /= power(column[i]);
      units[i] /= power(column[i]);
    }
  }

  /// Adds another system beside this one, with its b and x multiplied by 2^exponent.
  void append(const known_system& other, int exponent) {
    const real_of<T> factor = std::ldexp(real_of<T>(1), exponent);
    const extent first = size();
    for (extent i = 0; i < other.size(); ++i) {
      rows.push_back(other.rows[i]);
      for (auto& entry : rows.back()) entry.first += first;
      b.push_back(other.b[i] * factor);
      x.push_back(other.x[i] * factor);
      units.push_back(other.units[i] * factor);
    }
  }
};

template <class T>
known_system<T> with_random_solution(random_source& random, const host_matrix<T>& a) {
  const std::vector<T> x = random.vector<T>(a.rows(), 0.5, 1.5);
  return {rows_of(a), times(a, x), x, std::vector<double>(x.size(), 1)};
}

/// A plate whose left side is held at 0 and whose right side at 1, by a penalty on the diagonal.
/// Between them the solution is a straight line, to within 1 / penalty.
template <class T>
known_system<T> held_by_penalty(std::int32_t side, double penalty) {
  const extent n = extent{side} * side;
  known_system<T> s{rows_of(plate<T>(side, 0, true)), std::vector<T>(n), std::vector<T>(n),
                    std::vector<double>(n, 1)};
  for (extent i = 0; i < n; ++i) {
    const long double place = static_cast<long double>(i % side) / (side - 1);
    s.x[i] = narrow<T>(place);
    if (place != 0 && place != 1) continue;
    s.rows[i].emplace_back(i, narrow<T>(penalty));
    s.b[i] = narrow<T>(penalty * place);
  }
  return s;
}

/// Exponents from -widest to widest.
inline std::vector<int> random_exponents(random_source& random, extent count, int widest) {
  std::vector<int> exponents(count);
  for (int& e : exponents) e = static_cast<int>(random.below(2 * widest + 1)) - widest;
  return exponents;
}

}  // namespace clsolve::test
