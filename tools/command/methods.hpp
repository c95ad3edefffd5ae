#pragma once

#include <clsolve/context.hpp>

#include "command/console.hpp"
#include "command/system.hpp"

namespace clsolve::command {

/// What a method made of a system, before the host has checked it.
template <class T>
struct attempt {
  /// Absent if the method could not start.
  std::optional<std::vector<T>> x;
  std::int64_t iterations = 0;
  /// Why the method gave up and what to try, or empty if it did not.
  std::string failure;
  double setup_seconds = 0;
  double solve_seconds = 0;
};

/// Runs the method that `options` names, all of whose defaults have been filled in.
template <class T>
attempt<T> run_method(const context& ctx, const host_matrix<T>& a, const std::vector<T>& b,
                      const solve_options& options, const progress_line& progress);

}  // namespace clsolve::command
