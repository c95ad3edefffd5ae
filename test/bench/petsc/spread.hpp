#pragma once

#include "bench/named_problem.hpp"

#include <petscmat.h>

// Gives the ranks their parts of what only the first has. The others pass empty arrays.

namespace clsolve::bench {

/// Chooses this rank's rows: a stretch of them or, if `by_scotch`, a part with a small border.
PetscErrorCode choose_rows(const host_matrix<double>& a, PetscInt block_size, bool by_scotch,
                           IS& rows);

PetscErrorCode spread(const host_matrix<double>& whole, IS rows, IS columns, Mat& made);
/// Each column of a dense matrix.
PetscErrorCode spread(const host_matrix<double>& whole, IS rows, std::vector<Vec>& made);
/// The reverse for one vector.
PetscErrorCode gather(Vec parts, IS rows, std::vector<double>& whole);

/// The first rank's value.
PetscInt of_first(std::int64_t value);

}  // namespace clsolve::bench
