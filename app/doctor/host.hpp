#pragma once

#include "doctor/family_cases.hpp"
#include "problems/problems.hpp"
#include "problems/residual.hpp"

// The host's side of the cases.

namespace clsolve::doctor {

using extent = std::int64_t;

/// The cases are well conditioned, so a sound device stays far below this.
template <class T>
constexpr double rounding_bound = 1000 * std::numeric_limits<T>::epsilon();

template <class T, class U>
comparison compare(const std::vector<T>& found, const std::vector<U>& expected,
                   double bound = rounding_bound<T>) {
  if (found.size() != expected.size()) return {HUGE_VAL, bound};
  return {problems::ratio(problems::largest(problems::difference(found, expected)),
                          problems::largest(expected)),
          bound};
}

template <class T>
comparison compare_number(double found, long double expected) {
  return compare(std::vector{found}, std::vector{expected}, rounding_bound<T>);
}

template <class T>
std::vector<T> random_values(extent count, std::uint64_t seed = 2) {
  return problems::random_source(seed).vector<T>(count);
}

/// A X, for the columns that `x` holds one after another.
template <class T, class U>
std::vector<T> times(const host_matrix<T>& a, const std::vector<U>& x) {
  std::vector<T> all;
  for (auto column = x.begin(); column != x.end(); column += a.cols())
    for (const long double value : problems::product(a, std::vector(column, column + a.cols())))
      all.push_back(static_cast<T>(value));
  return all;
}

/// The dense matrix whose entry (i, j) is `entry(i, j, r)`, with a random r between -1 and 1.
template <class T, class Entry>
host_matrix<T> dense_from(extent rows, extent cols, Entry entry) {
  problems::random_source random(1);
  std::vector<T> values;
  for (extent j = 0; j < cols; ++j)
    for (extent i = 0; i < rows; ++i)
      values.push_back(static_cast<T>(entry(i, j, random.uniform(-1, 1))));
  return host_matrix<T>::dense(rows, cols, std::move(values));
}

template <class T>
T entry_of(const host_matrix<T>& dense, extent i, extent j) {
  return dense.values().begin()[i + j * dense.rows()];
}

template <class T>
host_matrix<T> transposed(const host_matrix<T>& dense) {
  return dense_from<T>(dense.cols(), dense.rows(),
                       [&](extent i, extent j, double /*r*/) { return entry_of(dense, j, i); });
}

/// Dense, with a dominant diagonal, and with entries from `below` under it to `above` over it.
template <class T>
host_matrix<T> banded(extent n, extent below, extent above) {
  return dense_from<T>(n, n, [=](extent i, extent j, double r) {
    if (i == j) return static_cast<double>(below + above + 2) + r;
    return i - j <= below && j - i <= above ? r : 0;
  });
}

}  // namespace clsolve::doctor
