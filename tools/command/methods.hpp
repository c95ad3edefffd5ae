#pragma once

#include <clsolve/context.hpp>
#include <clsolve/pivot_status.hpp>

#include "command/console.hpp"
#include "command/system.hpp"

namespace clsolve::command {

/// What a method has to say, before the host has checked its solution.
struct method_notes {
  /// Or refinements, for a factorization.
  std::int64_t iterations = 0;
  /// Why the method gave up and what to try, or empty if it did not.
  std::string failure;
  /// For `mixed`: why it factored in double, or `none`.
  std::string fallback;
  std::optional<double> reciprocal_condition;
  double setup_seconds = 0;
  double solve_seconds = 0;
};

/// One run of the method that `options` names, all of whose defaults have been filled in.
template <class T>
struct attempt {
  const context& ctx;
  const host_matrix<T>& a;
  const std::vector<T>& b;
  const solve_options& options;
  const progress_line& progress;

  /// Absent if the method could not start.
  std::optional<std::vector<T>> x = std::nullopt;
  method_notes notes = {};
  stopwatch watch = {};

  /// Ends the set-up, and returns whether the solve can go ahead.
  bool set_up(const pivot_status& status, std::string_view what, std::string_view advice = {}) {
    if (!status.ok())
      notes.failure = fmt::format("{}: {}{}", what, status.message(index_base::one), advice);
    notes.setup_seconds += watch.lap();
    progress.show("solving");
    return status.ok();
  }

  void finish(std::vector<T> solution) {
    x = std::move(solution);
    notes.solve_seconds += watch.lap();
  }
};

/// LU, Cholesky, mixed precision, or a dense triangle.
template <class T>
void run_dense(attempt<T>& run);

/// BiCGStab, or a sparse triangle.
template <class T>
void run_sparse(attempt<T>& run);

template <class View>
auto chosen_triangle(const View& a, const solve_options& options) {
  if (is_upper(options)) return is_unit(options) ? a.unit_upper() : a.upper();
  return is_unit(options) ? a.unit_lower() : a.lower();
}

}  // namespace clsolve::command
