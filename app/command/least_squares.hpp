#pragma once

#include <clsolve/sparse_least_squares.hpp>

#include "command/methods.hpp"

namespace clsolve::command {

/// `--method qr`: the shortest x that minimises each residual. `notes` gets the rank, and the
/// method `direct` if sparse factors sufficed.
template <class T>
columns<T> fit_by_qr(const context& ctx, const linear_system<T>& system,
                     const solve_options& options, method_notes& notes) {
  const std::int64_t m = system.a.rows();
  const std::int64_t n = system.a.cols();
  const std::int64_t count = std::ssize(system.b);
  stopwatch watch(ctx);
  buffer<T> b(ctx, joined(system.b));
  buffer<T> x(ctx, n * count);
  notes.setup_seconds += watch.lap();
  constexpr layout order = layout::column_major;
  const least_squares_report report =
      sparse_least_squares(ctx, system.a, b.matrix(m, count, order), x.matrix(n, count, order),
                           {.memory_limit = options.library.solver.memory_limit});
  if (!report.used_qr()) notes.method = "direct";
  columns<T> solutions = split(x.read(), count);
  notes.solve_seconds += watch.lap();

  for (column_notes& column : notes.columns) {
    column.outcome = report.outcome();
    column.message = report.ok() ? "" : report.message(index_base::one);
    column.forward_error = report.forward_error();
  }
  if (report.outcome() == solve_outcome::not_finite) return {};
  notes.rank = report.rank();
  notes.is_shortest = report.is_shortest();
  notes.reciprocal_condition = report.reciprocal_condition();
  return solutions;
}

}  // namespace clsolve::command
