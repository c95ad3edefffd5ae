#pragma once

#include "krylov/restarts.hpp"
#include "krylov/row_errors.hpp"
#include "krylov/verdict.hpp"

namespace clsolve::detail {

/// What a caller that knows the matrix and the preconditioner can add. Any of it may be left out.
struct refinement_help {
  /// Whether x comes from complete factors, which are also the preconditioner.
  bool direct = false;
  /// The relative residual to go on to if it can be had, where that is below the tolerance.
  std::optional<double> aim = std::nullopt;
  /// Sets r to b - A x, computed in higher precision, and returns its norm over b's.
  std::function<double(const matrix_ref& b, const matrix_ref& x, const matrix_ref& r)>
      exact_residual = nullptr;
  /// For each row, a size below which it is only the faint tail of something larger, or noise
  /// round zero, and need not be right to its own scale.
  std::function<list<double>(const row_sizes&, const matrix_ref& x)> floors = nullptr;
  /// For a given x, the relative residual of the worst part of the system whose terms nearly
  /// cancel.
  std::function<double(const row_sizes&, const matrix_ref& x)> residual_where_terms_cancel =
      nullptr;
  /// Asked first, to spare that work.
  std::function<bool()> is_surely_regular = nullptr;
  /// If so, `residual_where_terms_cancel` is called even when no row gives cause for doubt.
  bool badly_scaled = false;
  /// The `refinement_end::sensitivity` of an earlier solve of the same system.
  double sensitivity = 0;
  /// Told of each run of the method, with the running estimate at which that will end.
  std::function<void(double goal)> on_run = nullptr;
  /// Given the residual and |A| |x| of the last x, if its rows hold. It may overwrite the second.
  std::function<void(const work_vector& r, const work_vector& products)> on_end = nullptr;
};

struct refinement_end {
  /// Its outcome is only why the work stopped, and still needs a `verdict`.
  solve_summary summary;
  evidence found;
  /// Relative to b, whichever way the options gave it.
  double tolerance = 0;
  /// The most that a correction changed x, over the error of the rows that it corrected. It is a
  /// lower bound on the componentwise condition number.
  double sensitivity = 0;
};

/// Solves A x = b until the residual meets the tolerance in norm and, unless the options turn that
/// off, row by row.
///
/// A small norm says nothing about rows that are far smaller than others, as they are beside a
/// penalty, a field in other units or a much larger part of b. So while some rows fail, the method
/// is run again on a correction for just those, with each row weighted by its own size.
/// Where a correction shows x to be sensitive, the rows are held to a lower tolerance.
refinement_end solve_and_refine(krylov_method method, const krylov_problem& problem,
                                const krylov_options& options, const refinement_help& help);

}  // namespace clsolve::detail
