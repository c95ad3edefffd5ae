#pragma once

#include <clsolve/qr.hpp>

#include "command/methods.hpp"

namespace clsolve::command {

/// `--method qr`: the shortest x that minimises each residual. `notes` gets the rank.
template <class T>
columns<T> fit_by_qr(const context& ctx, const linear_system<T>& system,
                     const solve_options& options, method_notes& notes) {
  const std::int64_t m = system.a.rows();
  const std::int64_t n = system.a.cols();
  const std::int64_t count = std::ssize(system.b);
  const double bytes =
      (static_cast<double>(m) * static_cast<double>(n) + static_cast<double>((m + n) * count)) *
      sizeof(T);
  if (1.25 * bytes > static_cast<double>(options.library.solver.memory_limit.value_or(
                         static_cast<std::int64_t>(ctx.device().memory()))))
    throw error(error_code::out_of_memory,
                fmt::format("least squares would store all {} by {} entries, {:.3g} GB, which is "
                            "more than the memory allowed",
                            m, n, bytes / 1e9));
  stopwatch watch;
  buffer<T> a(ctx, system.a.to_dense().values());
  buffer<T> b(ctx, joined(system.b));
  buffer<T> x(ctx, n * count);
  notes.setup_seconds += watch.lap();
  constexpr layout order = layout::column_major;
  const least_squares_report report = least_squares(
      ctx, a.matrix(m, n, order), b.matrix(m, count, order), x.matrix(n, count, order));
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
