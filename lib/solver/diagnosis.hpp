#pragma once

#include "solver/step_inverse.hpp"

// What the factors of a step that has failed show about the matrix.

namespace clsolve::detail {

/// Whether the step's factors are those of A itself, with no use made of symmetry.
bool is_complete_lu(const solver_step& step);

/// Whether a dense factorization's estimate rules out that A is near a singular matrix.
bool shows_well_conditioned(const step_inverse& inverse, element_type type);

/// Whether the factors show A to be singular to working precision, so that no other step would do
/// better. Of the sparse factorizations, only the last to be tried can.
bool shows_singular(executor& exec, const matrix_facts& facts, const solver_step& step,
                    const step_inverse& inverse);

/// If complete sparse factors lead to a vector that A^H annihilates, and b has more than
/// `tolerance` of its norm along that: how much. No other step can then find a solution.
std::optional<double> unreachable_part(executor& exec, const system_matrix& a,
                                       const solver_step& step, const step_inverse& inverse,
                                       const matrix_ref& b, double tolerance);

}  // namespace clsolve::detail
