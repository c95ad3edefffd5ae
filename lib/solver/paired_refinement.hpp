#pragma once

#include "solver/paired_system.hpp"
#include "solver/solver_state.hpp"

namespace clsolve::detail {

/// Solves for one right-hand side, by correcting x in single precision until its error is small.
/// `single` has the rounded matrix of `a`. b and x are on the host, in the double precision `type`.
solver_report solve_in_pairs(solver_state& single, const paired_matrix& a, element_type type,
                             const void* b, void* x, const krylov_options& options,
                             const column_place& place);

}  // namespace clsolve::detail
