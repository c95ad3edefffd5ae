#pragma once

#include <clsolve/solver.hpp>

#include "command/console.hpp"
#include "command/progress.hpp"
#include "command/system.hpp"

namespace clsolve::command {

/// What a method has to say about one right-hand side.
struct column_notes {
  /// Or refinements, for a factorization.
  std::int64_t iterations = 0;
  /// The relative residual after each iteration, as the method estimated it.
  std::vector<double> history;
  solve_outcome outcome = solve_outcome::converged;
  /// Unless it is solved: why not, and what to try.
  std::string message;
  /// What the automatic solver tried.
  std::vector<solver_attempt> attempts;
  std::optional<double> forward_error;
  std::optional<double> error_bound;
  std::optional<double> inconsistency;
};

/// What a method has to say about the whole system.
struct method_notes {
  /// What was finally used.
  std::string method;
  std::string preconditioner;
  std::vector<column_notes> columns;
  /// For `mixed`: why it factored in double, or `none`.
  std::string fallback;
  std::optional<double> reciprocal_condition;
  std::int64_t nullity = 0;
  /// For `qr`.
  std::optional<std::int64_t> rank;
  bool is_shortest = true;
  /// Of IC0.
  std::optional<double> shift;
  std::optional<amg_hierarchy> hierarchy;
  std::vector<std::string> unused_options;
  double setup_seconds = 0;
  double solve_seconds = 0;
};

template <class T>
struct solution {
  /// A column may be empty, or there may be none, after a failure.
  columns<T> x;
  /// It has the system's matrix, which is not kept twice.
  std::optional<solver<T>> owner = std::nullopt;
};

inline bool is_krylov(std::string_view method) {
  return std::ranges::any_of(list_methods(), [&](const method_description& m) {
    return m.name() == method && m.is_iterative();
  });
}

/// Runs the method that `options` names, all of whose defaults have been filled in. The verdict is
/// the library's.
template <class T>
solution<T> run_method(const context& ctx, linear_system<T>& system, const solve_options& options,
                       solve_watch& progress, method_notes& notes);

}  // namespace clsolve::command
