#pragma once

#include "accuracy/refinement.hpp"

// A small correction M r shows x to be accurate only if M comes near A's inverse in every
// direction. A preconditioner can miss a few tiny eigenvalues, and factors can be those of a
// regular matrix where A is singular. The probe looks for that, once for each set of values.

namespace clsolve::detail {

/// For a matrix with the signs of an M-matrix: a v >= 0 has been found with A v >= `weights`. So
/// A's inverse has no negative entry, and no error exceeds v times the largest |r| / `weights`.
struct error_proof {
  device_array weights;
  double largest_of_v = 0;
  double least_weight = 0;
};

struct probe_findings {
  /// For each member, about how many times the error of an x can exceed M r. It is infinite if A is
  /// singular to working precision.
  list<double> gains;
  /// For each member of complete factors, the error that one solve with them left.
  list<double> errors_of_a_solve = {};
  std::optional<error_proof> proof = std::nullopt;
};

/// Gives why it could not finish instead, if it could not. `shape` is that of any X. `spent` is the
/// iterations that a solve has taken.
std::variant<probe_findings, solve_outcome> probe(const linear_system& system,
                                                  const matrix_ref& shape,
                                                  const refinement_limits& limits, extent spent);

/// For each column, a bound on its largest error over its largest element. Waits.
list<double> error_bounds(iterate& x, const error_proof& proof);

}  // namespace clsolve::detail
