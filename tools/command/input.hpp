#pragma once

#include <clsolve/host_matrix.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <string>
#include <variant>

namespace clsolve::command {

using complex = std::complex<double>;
using any_matrix = std::variant<host_matrix<double>, host_matrix<complex>>;

/// A Matrix Market file, or a built-in problem such as `poisson3d:20`.
any_matrix load_matrix(const std::string& name);
any_matrix load_file(const std::string& path);

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// Zero if it is not stored.
template <class T>
T entry(const host_matrix<T>& a, std::int64_t i, std::int64_t j) {
  if (a.is_dense()) return a.values().begin()[i + j * a.rows()];
  const auto begin = a.columns().begin();
  const auto last = begin + a.offsets().begin()[i + 1];
  const auto found = std::lower_bound(begin + a.offsets().begin()[i], last, j);
  return found != last && *found == j ? a.values().begin()[found - begin] : T();
}

/// The same numbers in another scalar type.
template <class To, class From>
std::vector<To> convert(const std::vector<From>& values) {
  std::vector<To> result;
  result.reserve(values.size());
  for (const From& value : values) result.push_back(static_cast<To>(value));
  return result;
}

/// A matrix, dense or sparse as `a` is, in which each entry is `change(row, col, value)`.
template <class To, class From, class Change>
host_matrix<To> transform(const host_matrix<From>& a, Change change) {
  std::vector<To> values;
  std::vector<triplet<To>> entries;
  a.for_each([&](std::int64_t i, std::int64_t j, const From& value) {
    if (a.is_dense()) return values.push_back(change(i, j, value));
    entries.push_back(
        {static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), change(i, j, value)});
  });
  return a.is_dense() ? host_matrix<To>::dense(a.rows(), a.cols(), std::move(values))
                      : host_matrix<To>::sparse(a.rows(), a.cols(), entries);
}

}  // namespace clsolve::command
