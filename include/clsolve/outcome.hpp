#pragma once

#include <clsolve/error.hpp>

namespace clsolve {

/// The verdict on a solve. The first two mean that the system is solved, and the last that x is
/// delivered but in doubt. The rest are failures. docs/accuracy.md has the promises.
enum class solve_outcome {
  converged,        ///< The residual and the error meet the tolerance.
  precision_limit,  ///< The error does, but the rounding of x keeps the residual above it. Solved.
  iteration_limit,
  breakdown,   ///< The method divided by zero, and restarting it did not help.
  stagnation,  ///< The true residual has stopped falling.
  not_finite,  ///< NaN or infinity appeared.
  cancelled,
  preconditioner_failed,  ///< Its `status()` is not ok. Nothing was tried.
  singular,               ///< A is singular to working precision, and no solution was found.
  memory_limit,           ///< No method of a `solver` fits in the memory allowed.
  /// x solves a system very near the given one, but cannot be shown to be accurate. It is
  /// delivered, though `ok()` is false.
  ill_conditioned
};

namespace detail {
/// For an interface that throws where a system is not solved.
constexpr error_code code_for(solve_outcome outcome) {
  if (outcome == solve_outcome::cancelled) return error_code::cancelled;
  return outcome == solve_outcome::ill_conditioned ? error_code::ill_conditioned
                                                   : error_code::numerical_failure;
}
}  // namespace detail

}  // namespace clsolve
