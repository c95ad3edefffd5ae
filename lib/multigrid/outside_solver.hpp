#pragma once

#include "multigrid/galerkin.hpp"

namespace clsolve::detail {

/// Hands the last level of a hierarchy across ranks to the communicator's solver. The result stands
/// for the inverse of the level's matrix, on vectors with room for ghosts. Collective.
operator_ref outside_solver(executor& exec, const level& last, const working_level& from,
                            bool is_hermitian);

}  // namespace clsolve::detail
