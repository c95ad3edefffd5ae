#pragma once

#include <clsolve/solver.hpp>

#include "core/numbers.hpp"

// What a step is expected to take on the device, so that it can be refused before it allocates.

namespace clsolve::detail {

/// Throws `error_code::out_of_memory` if `needed` is more than `bytes`. Returns what is left.
extent spend(extent bytes, extent needed, std::string_view what);

/// The most that the vectors of a solve with this method take.
extent bytes_for_vectors(element_type type, extent size, solver_method method, extent restart);

/// A dense matrix, and the workspace of its factorization.
extent bytes_for_dense_factors(element_type type, extent size);

/// What multigrid borrows beside its levels.
extent bytes_for_coarsening(element_type type, extent size, extent entries);

/// The permutations, the scales and the vector that lead to and from a reordered matrix.
extent bytes_for_maps(element_type type, extent size);

}  // namespace clsolve::detail
