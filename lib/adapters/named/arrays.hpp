#pragma once

#include <clsolve/solver.hpp>

#include <algorithm>

namespace clsolve::adapters {

/// Solves for the caller's columns, which follow each other. X has any guess, and may be B itself.
template <class T>
std::vector<solver_report> solve_arrays(solver<T>& s, std::int64_t rows, std::int64_t cols,
                                        const T* b, T* x, const krylov_options& options) {
  const auto columns = [&](const T* first) {
    return host_matrix<T>::dense(rows, cols, std::vector<T>(first, first + rows * cols));
  };
  host_matrix<T> result = options.use_initial_guess ? columns(x) : host_matrix<T>();
  std::vector<solver_report> reports = s.solve_columns(columns(b), result, options);
  std::ranges::copy(result.values(), x);
  return reports;
}

}  // namespace clsolve::adapters
