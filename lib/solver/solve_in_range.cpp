#include "blas/reductions.hpp"
#include "krylov/restarts.hpp"
#include "solver/solver_state.hpp"

#include <fmt/format.h>

namespace clsolve::detail {
namespace {

std::string out_of_reach(const null_space::distance& off, extent nullity, double tolerance) {
  const bool overall = off.overall > tolerance;
  return fmt::format(
      "The matrix has {} null vector{}, and {}b is {:.1e} of its norm from any that has a solution",
      nullity, nullity == 1 ? "" : "s", overall ? "" : "on one connected part ",
      overall ? off.overall : off.in_worst_part);
}

}  // namespace

/// What is out of reach is at right angles to any other residual, so the two add as squares.
solver_report solve_in_range(solver_state& s, const krylov_options& options,
                             const column_place& place) {
  const null_space* null = s.matrix.null_vectors();
  if (null == nullptr) {
    solver_report report = climb(s, options, place);
    return s.matrix.is_singular() ? solve_in_range(s, options, place) : report;
  }
  executor& exec = s.ctx.executor();
  const extent nullity = null->dimension();
  const double b_norm = nrm2(exec, s.b.ref());
  const double tolerance = overall_tolerance(options, s.b.ref().type, b_norm);
  const double harmless = tolerance / 100;
  const std::optional<null_space::distance> off = null->bring_into_range(exec, s.b.ref(), harmless);
  const bool moved = off && std::max(off->overall, off->in_worst_part) > harmless;

  if (options.use_initial_guess) null->onto_complement()->apply(exec, s.best.ref(), s.best.ref());

  krylov_options within = options;
  if (moved && off->overall < tolerance && off->overall > tolerance / 10) {
    within.relative_tolerance = std::sqrt((tolerance - off->overall) * (tolerance + off->overall));
    within.absolute_tolerance = 0;
  }
  const solver_report report = climb(s, within, place);
  solve_summary end = report.summary();
  end.nullity = nullity;
  if (off) end.inconsistency = off->overall;
  if (moved) {
    end.relative_residual =
        std::hypot(end.relative_residual * nrm2(exec, s.b.ref()) / b_norm, off->overall);
    const double worst = options.componentwise.value_or(true) && options.absolute_tolerance == 0
                             ? std::max(off->overall, off->in_worst_part)
                             : off->overall;
    const double of_rounding = std::max(end.rounding, 16 * epsilon_of(s.b.ref().type));
    if (report.ok() && worst > std::max(tolerance, of_rounding)) {
      end.outcome = solve_outcome::singular;
      end.explanation = out_of_reach(*off, nullity, tolerance);
      end.forward_error.reset();
    } else if (report.ok() && end.relative_residual > tolerance) {
      end.outcome = solve_outcome::precision_limit;
    }
  }
  return {end, report.attempts(), report.reciprocal_condition()};
}

}  // namespace clsolve::detail
