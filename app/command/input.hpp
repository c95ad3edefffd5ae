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
using files::entry;

/// The file that has the system's matrix, or a built-in problem such as `poisson3d:20`.
class matrix_file {
 public:
  /// `taken` is the name of the right-hand side, if the user says that it is in this file.
  matrix_file(const std::string& name, const files::request& wanted, std::string_view taken = {});

  /// Once.
  any_matrix take_matrix() { return std::move(matrix_); }
  /// Whether the file says that it holds a right-hand side.
  bool has_right_hand_side() const;
  /// The name of a vector in the file that could be one, or nothing.
  std::string spare_vector() const;

  struct loaded {
    any_matrix value;
    /// Whether its file holds nothing else.
    bool is_whole_file;
  };
  /// What goes with the matrix, from the file at `path`. This one is not read again, so it may be
  /// a pipe.
  loaded load(const std::string& path, files::role role, const std::string& variable = "") const;

 private:
  std::string name_;
  files::reading_options options_;
  /// The matrix's own item has lost its value to `matrix_`.
  std::vector<files::item> items_;
  std::size_t chosen_ = 0;
  any_matrix matrix_;
  std::int64_t rows_ = 0;
};

template <class T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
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
