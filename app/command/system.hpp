#pragma once

#include "command/commands.hpp"
#include "command/input.hpp"

namespace clsolve::command {

template <class T>
using columns = std::vector<std::vector<T>>;

/// The user's system in double precision: finite, and reduced to the triangle asked for.
template <class T>
struct linear_system {
  host_matrix<T> a;
  /// At least one right-hand side.
  columns<T> b;
  /// One for each, or none.
  columns<T> initial_guess;
  /// What b was made from, or empty if the user gave b.
  std::vector<T> known_solution;
  std::optional<host_matrix<double>> near_null = std::nullopt;
  std::optional<host_matrix<double>> coordinates = std::nullopt;
  std::optional<host_matrix<double>> null_space = std::nullopt;
  std::optional<host_matrix<double>> gradient = std::nullopt;
};

/// One column after another.
template <class T>
std::vector<T> joined(const columns<T>& parts) {
  std::vector<T> all;
  for (const std::vector<T>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

template <class T>
columns<T> split(const std::vector<T>& all, std::int64_t count) {
  columns<T> parts;
  const std::int64_t rows = std::ssize(all) / count;
  for (std::int64_t j = 0; j < count; ++j)
    parts.emplace_back(all.begin() + j * rows, all.begin() + (j + 1) * rows);
  return parts;
}

using any_system = std::variant<linear_system<double>, linear_system<complex>>;

/// It is complex if any of its files is. If b or the guess comes from the matrix's own file, the
/// options then say so.
any_system load_system(solve_options& options, std::vector<std::string>& warnings);

/// The first option that was given and that `qr` and `mixed` have no use for, or nothing.
std::string option_for_a_solver(const solve_options& options);

inline bool is_upper(const solve_options& options) { return options.triangle.ends_with("upper"); }
inline bool is_unit(const solve_options& options) { return options.triangle.starts_with("unit"); }

}  // namespace clsolve::command
