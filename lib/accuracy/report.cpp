#include "accuracy/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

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
    case solve_outcome::ill_conditioned: return "the system was found ill-conditioned";
  }
  return "ended";
}

std::string detail::doubt_in_words(std::string_view subject, double error) {
  return error < 0.5 ? fmt::format("{} may be wrong by {:.0e} of its size", subject, error)
                     : fmt::format("{} may have no correct digit", subject);
}

std::string solve_report::message() const {
  std::string text = fmt::format("{} after {} iteration{}, with a relative residual of {:.2e}",
                                 detail::describe(outcome()), iterations(),
                                 iterations() == 1 ? "" : "s", relative_residual());
  if (ok() && summary_.error_bound)
    text += fmt::format(" and an error that is proven to be under {:.1e}",
                        1.05 * *summary_.error_bound);
  if (!summary_.explanation.empty()) text += ". " + summary_.explanation;
  if (!summary_.unused_options.empty())
    text += fmt::format(". The method had no use for {}", fmt::join(summary_.unused_options, ", "));
  return text;
}

}  // namespace clsolve
