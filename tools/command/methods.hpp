#pragma once

#include <clsolve/solver.hpp>

#include "command/console.hpp"
#include "command/method_names.hpp"
#include "command/progress.hpp"
#include "command/system.hpp"

namespace clsolve::command {

/// What a method has to say about one right-hand side.
struct column_notes {
  /// Or refinements, for a factorization.
  std::int64_t iterations = 0;
  /// The relative residual after each iteration, as the method estimated it.
  std::vector<double> history;
  /// Why the method gave up and what to try, or empty if it did not.
  std::string failure;
  /// What the automatic solver tried.
  std::vector<solver_attempt> attempts;
  std::optional<double> forward_error;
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
  double setup_seconds = 0;
  double solve_seconds = 0;
};

/// Runs the method that `options` names, all of whose defaults have been filled in. Each but `qr`
/// goes through `solver`, so the verdict is the library's. A column with no solution may be empty.
template <class T>
columns<T> run_method(const context& ctx, const linear_system<T>& system,
                      const solve_options& options, solve_watch& progress, method_notes& notes);

}  // namespace clsolve::command
