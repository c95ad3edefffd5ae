#pragma once

#include "command/commands.hpp"
#include "files/files.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <string>
#include <variant>

namespace clsolve::command {

using files::any_matrix;
using files::complex;

any_matrix load_file(const std::string& path, const files::request& wanted);

/// The file that has the system's matrix, or a built-in problem such as `poisson3d:20`.
class matrix_file {
 public:
  /// `taken` is the name of the right-hand side, if the user says that it is in this file.
  matrix_file(const std::string& name, const reading_options& reading, std::string_view taken = {});

  /// Once, and last.
  any_matrix take_matrix() { return std::move(items_[matrix_].value); }
  /// Whether the file says that it holds a right-hand side.
  bool has_right_hand_side() const;
  /// The name of a vector in the file that could be one, or nothing.
  std::string spare_vector() const;
  /// From the file at `path`. This one is not read again, so it may be a pipe.
  any_matrix load(const std::string& path, const files::request& wanted) const;

 private:
  std::string name_;
  std::vector<files::item> items_;
  std::size_t matrix_ = 0;
};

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
