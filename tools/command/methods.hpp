#pragma once

#include <clsolve/solver.hpp>

#include "command/console.hpp"
#include "command/system.hpp"

#include <functional>

namespace clsolve::command {

/// What a method has to say about one right-hand side.
struct column_notes {
  /// Or refinements, for a factorization.
  std::int64_t iterations = 0;
  /// The relative residual after each iteration, as the method estimated it.
  std::vector<double> history;
  /// Why the method gave up and what to try, or empty if it did not.
  std::string failure;
  /// Whether the automatic solver has shown that only the precision is in the way.
  bool at_precision_limit = false;
  /// What the automatic solver tried.
  std::vector<solver_attempt> attempts;
};

/// What a method has to say, before the host has checked its solution.
struct method_notes {
  /// What was finally used.
  std::string method;
  std::string preconditioner;
  std::vector<column_notes> columns;
  /// For `mixed`: why it factored in double, or `none`.
  std::string fallback;
  std::optional<double> reciprocal_condition;
  /// Of IC0.
  std::optional<double> shift;
  double setup_seconds = 0;
  double solve_seconds = 0;
};

/// One run of the method that `options` names, all of whose defaults have been filled in.
template <class T>
struct attempt {
  const context& ctx;
  const linear_system<T>& system;
  const solve_options& options;
  const progress_line& progress;
  method_notes& notes;

  /// Empty if the method could not start.
  columns<T> x = {};
  stopwatch watch = {};

  std::int64_t rows() const { return system.a.rows(); }
  std::int64_t count() const { return std::ssize(system.b); }

  /// Ends the set-up, and returns whether the solve can go ahead.
  bool set_up(const pivot_status& status, std::string_view what, std::string_view advice = {}) {
    for (column_notes& column : notes.columns)
      if (!status.ok())
        column.failure = fmt::format("{}: {}{}", what, status.message(index_base::one), advice);
    notes.setup_seconds += watch.lap();
    progress.show("solving");
    return status.ok();
  }

  /// For one right-hand side, whose history they record.
  krylov_options iteration_options(column_notes& column) const {
    const auto show = [this, &column](const solve_progress& now) {
      if (now.iteration() > std::ssize(column.history))
        column.history.push_back(now.relative_residual());
      progress.show(
          fmt::format("{}iteration {}, residual {:.2e}",
                      now.attempt() > 0 ? fmt::format("method {}, ", now.attempt() + 1) : "",
                      now.iteration(), now.relative_residual()));
      return true;
    };
    return {.relative_tolerance = options.tolerance,
            .max_iterations = options.max_iterations,
            .use_initial_guess = !system.initial_guess.empty(),
            .progress = show,
            .restart = options.restart.value_or(krylov_options().restart)};
  }

  /// Takes as the solution what `solve` leaves in the place of the right-hand sides.
  void solve_in_place(const std::function<void(const matrix_view<T>&)>& solve) {
    buffer<T> all(ctx, joined(system.b));
    solve(all.matrix(rows(), count(), layout::column_major));
    x = split(all.read(), count());
  }
};

/// The name of a preconditioner, such as ilu2 for ilu0 with two levels of fill.
inline std::string with_level(const std::string& name, int fill) {
  return name.ends_with('0') ? name.substr(0, name.size() - 1) + std::to_string(fill) : name;
}

/// `auto` or `direct`.
template <class T>
void run_automatic(attempt<T>& run);

/// LU, Cholesky, mixed precision, or a dense triangle.
template <class T>
void run_dense(attempt<T>& run);

/// A Krylov method, or a sparse triangle.
template <class T>
void run_sparse(attempt<T>& run);

template <class View>
auto chosen_triangle(const View& a, const solve_options& options) {
  if (is_upper(options)) return is_unit(options) ? a.unit_upper() : a.upper();
  return is_unit(options) ? a.unit_lower() : a.lower();
}

}  // namespace clsolve::command
