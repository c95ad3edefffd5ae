#include "krylov/restarts.hpp"

#include <fmt/format.h>

namespace clsolve {
const char* detail::describe(solve_outcome outcome) {
  switch (outcome) {
    case solve_outcome::converged: return "converged";
    case solve_outcome::precision_limit: return "reached the limit of the precision";
    case solve_outcome::iteration_limit: return "reached the iteration limit";
    case solve_outcome::breakdown: return "the method broke down";
    case solve_outcome::stagnation: return "the residual stopped falling";
    case solve_outcome::not_finite: return "NaN or infinity appeared";
    case solve_outcome::cancelled: return "cancelled";
    case solve_outcome::preconditioner_failed: return "the preconditioner has a bad pivot";
    case solve_outcome::singular: return "the matrix was found singular to working precision";
    case solve_outcome::memory_limit: return "no method fitted in the memory limit";
  }
  return "ended";
}

std::string solve_report::message() const {
  std::string text = fmt::format("{} after {} iteration{}, with a relative residual of {:.2e}",
                                 detail::describe(outcome()), iterations(),
                                 iterations() == 1 ? "" : "s", relative_residual());
  // Otherwise a failure with a tiny residual would be a riddle.
  if (summary_.worst_row_error > 10 * relative_residual())
    text += fmt::format(" ({:.1e} in the worst row, on its own scale)", summary_.worst_row_error);
  return summary_.explanation.empty() ? text : text + ". " + summary_.explanation;
}

}  // namespace clsolve
