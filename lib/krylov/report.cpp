#include <clsolve/krylov.hpp>

#include <fmt/core.h>

namespace clsolve {
namespace {

const char* what_happened(solve_outcome outcome) {
  switch (outcome) {
    case solve_outcome::converged: return "converged";
    case solve_outcome::precision_limit: return "reached the limit of the precision";
    case solve_outcome::iteration_limit: return "reached the iteration limit";
    case solve_outcome::breakdown: return "the method broke down";
    case solve_outcome::stagnation: return "the residual stopped falling";
    case solve_outcome::not_finite: return "NaN or infinity appeared";
    case solve_outcome::cancelled: return "cancelled";
    case solve_outcome::preconditioner_failed: return "the preconditioner has a bad pivot";
  }
  return "ended";
}

}  // namespace

std::string solve_report::message() const {
  return fmt::format("{} after {} iteration{}, with a relative residual of {:.2e}",
                     what_happened(outcome()), iterations(), iterations() == 1 ? "" : "s",
                     relative_residual());
}

}  // namespace clsolve
