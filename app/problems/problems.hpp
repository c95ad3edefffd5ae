#pragma once

#include <clsolve/host_matrix.hpp>

#include <array>
#include <complex>
#include <random>

namespace clsolve::problems {

/// Seeded numbers that are the same with every standard library.
class random_source {
 public:
  explicit random_source(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  /// From 0 to `count - 1`.
  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>(engine_() % static_cast<std::uint64_t>(count));
  }
  /// With each part between `low` and `high`.
  template <class T>
  T scalar(double low = -1, double high = 1) {
    const double re = uniform(low, high);
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(re);
    } else {
      return T(std::complex<double>(re, uniform(low, high)));
    }
  }
  template <class T>
  std::vector<T> vector(std::int64_t size, double low = -1, double high = 1) {
    std::vector<T> values(static_cast<std::size_t>(size));
    for (T& value : values) value = scalar<T>(low, high);
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

/// Seven points on an n by n by n grid: 6 on the diagonal, `lower` to the three neighbours that
/// come earlier and `upper` to the three that come later.
template <class T>
host_matrix<T> seven_point(std::int32_t n, T lower, T upper) {
  const std::int32_t rows = n * n * n;
  std::vector<triplet<T>> entries;
  entries.reserve(7 * static_cast<std::size_t>(rows));
  for (std::int32_t row = 0; row < rows; ++row) {
    for (const std::int32_t step : {n * n, n, 1})
      if (row / step % n > 0) entries.push_back({row, row - step, lower});
    entries.push_back({row, row, T(6)});
    for (const std::int32_t step : {1, n, n * n})
      if (row / step % n < n - 1) entries.push_back({row, row + step, upper});
  }
  return host_matrix<T>::sparse(rows, rows, entries);
}

/// Five points on an n by n grid.
template <class T>
host_matrix<T> poisson2d(std::int32_t n) {
  const std::int32_t rows = n * n;
  std::vector<triplet<T>> entries;
  for (std::int32_t row = 0; row < rows; ++row) {
    entries.push_back({row, row, T(4)});
    for (const std::int32_t step : {1, n})
      if (row / step % n > 0)
        entries.insert(entries.end(), {{row, row - step, T(-1)}, {row - step, row, T(-1)}});
  }
  return host_matrix<T>::sparse(rows, rows, entries);
}

template <class T>
host_matrix<T> poisson3d(std::int32_t n) {
  return seven_point<T>(n, T(-1), T(-1));
}

template <class T>
host_matrix<T> convection3d(std::int32_t n) {
  return seven_point<T>(n, T(-11) / T(10), T(-9) / T(10));
}

/// The rows of `a` in a random order, each multiplied by a factor from 1e-6 to 1e6.
template <class T>
host_matrix<T> shuffled_and_scaled(const host_matrix<T>& a) {
  random_source random(4);
  std::vector<std::pair<std::int32_t, T>> rows;
  for (std::int32_t i = 0; i < a.rows(); ++i) {
    rows.emplace_back(i, static_cast<T>(std::pow(10.0, random.uniform(-6, 6))));
    std::swap(rows.back(), rows.begin()[random.below(i + 1)]);
  }
  std::vector<triplet<T>> entries;
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    const auto& [row, scale] = rows.begin()[i];
    entries.push_back({row, static_cast<std::int32_t>(j), scale * value});
  });
  return host_matrix<T>::sparse(a.rows(), a.cols(), entries);
}

/// Dense, with entries uniform in (-1, 1).
template <class T>
host_matrix<T> random_dense(std::int32_t n) {
  return host_matrix<T>::dense(n, n, random_source(1).vector<T>(std::int64_t{n} * n));
}

}  // namespace clsolve::problems
