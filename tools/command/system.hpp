#pragma once

#include "command/commands.hpp"
#include "command/input.hpp"

namespace clsolve::command {

/// The user's system in double precision: square, finite, and reduced to the triangle asked for.
template <class T>
struct linear_system {
  host_matrix<T> a;
  std::vector<T> b;
  /// What b was made from, or empty if the user gave b.
  std::vector<T> known_solution;
};

using any_system = std::variant<linear_system<double>, linear_system<complex>>;

/// It is complex if either A or b is.
any_system load_system(const solve_options& options);

inline bool is_upper(const solve_options& options) { return options.triangle.ends_with("upper"); }
inline bool is_unit(const solve_options& options) { return options.triangle.starts_with("unit"); }

}  // namespace clsolve::command
