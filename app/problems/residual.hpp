#pragma once

#include <clsolve/host_matrix.hpp>

#include <algorithm>
#include <cmath>
#include <complex>

// The host's own judgement of a solution, in long double and independent of any kernel.

namespace clsolve::problems {

template <class T>
using wide =
    std::conditional_t<std::is_floating_point_v<T>, long double, std::complex<long double>>;

/// A x, for one column.
template <class T, class U>
std::vector<wide<T>> product(const host_matrix<T>& a, const std::vector<U>& x) {
  std::vector<wide<T>> y(static_cast<std::size_t>(a.rows()));
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    y[static_cast<std::size_t>(i)] += wide<T>(value) * wide<T>(x[static_cast<std::size_t>(j)]);
  });
  return y;
}

/// A^H y, for one column.
template <class T, class U>
std::vector<wide<T>> adjoint_product(const host_matrix<T>& a, const std::vector<U>& y) {
  std::vector<wide<T>> x(static_cast<std::size_t>(a.cols()));
  a.for_each([&](std::int64_t i, std::int64_t j, const T& value) {
    wide<T> mirrored = value;
    if constexpr (!std::is_floating_point_v<T>) mirrored = std::conj(mirrored);
    x[static_cast<std::size_t>(j)] += mirrored * wide<T>(y[static_cast<std::size_t>(i)]);
  });
  return x;
}

/// The largest modulus, or NaN if there is one.
template <class T>
long double largest(const std::vector<T>& x) {
  long double result = 0;
  for (const T& value : x) {
    const long double size = std::abs(value);
    if (std::isnan(size)) return size;
    result = std::max(result, size);
  }
  return result;
}

template <class T>
long double two_norm(const std::vector<T>& x) {
  const long double scale = largest(x);
  if (scale == 0 || !std::isfinite(scale)) return scale;
  long double sum = 0;
  for (const T& value : x) sum += std::norm(wide<T>(value) / scale);
  return scale * std::sqrt(sum);
}

template <class T, class U>
std::vector<wide<T>> difference(const std::vector<T>& x, const std::vector<U>& y) {
  std::vector<wide<T>> result(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) result[i] = wide<T>(x[i]) - wide<T>(y[i]);
  return result;
}

/// Taking 0 / 0 as 0.
inline double ratio(long double part, long double whole) {
  return part == 0 ? 0 : static_cast<double>(part / whole);
}

struct accuracy {
  /// ||b - A x|| / ||b|| in the 2-norm.
  double relative_residual;
  /// ||b - A x|| / (||A|| ||x|| + ||b||) in the infinity norm.
  double backward_error;
};

template <class T, class U>
accuracy accuracy_of(const host_matrix<T>& a, const std::vector<U>& x, const std::vector<T>& b) {
  const auto residual = difference(b, product(a, x));
  std::vector<long double> row_sums(b.size());
  a.for_each([&](std::int64_t i, std::int64_t /*j*/, const T& value) {
    row_sums[static_cast<std::size_t>(i)] += std::abs(value);
  });
  return {ratio(two_norm(residual), two_norm(b)),
          ratio(largest(residual), largest(row_sums) * largest(x) + largest(b))};
}

/// For least squares, where the residual r need not be small, but A^H r must. The backward error is
/// ||A^H r|| / (||A|| (||A|| ||x|| + ||b||)), with Frobenius's norm for A.
template <class T, class U>
accuracy fit_accuracy_of(const host_matrix<T>& a, const std::vector<U>& x,
                         const std::vector<T>& b) {
  const auto residual = difference(b, product(a, x));
  const long double size = two_norm(a.values());
  return {ratio(two_norm(residual), two_norm(b)),
          ratio(two_norm(adjoint_product(a, residual)), size * (size * two_norm(x) + two_norm(b)))};
}

}  // namespace clsolve::problems
