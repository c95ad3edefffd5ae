#pragma once

#include <clsolve/host_matrix.hpp>

#include <petscmat.h>

#include <optional>

// Reads multigrid's hints from PETSc's objects. Of complex numbers it takes the real parts.

namespace clsolve::petsc {

using hint = std::optional<host_matrix<double>>;

/// This rank's rows of the vectors in one of a matrix's spaces, if it has that and any are in it.
hint columns_of(MatNullSpace space, Mat a);

/// They are node by node, as `PCSetCoordinates` has them. Those on a line say nothing of use.
PetscErrorCode read_coordinates(PetscInt dimensions, PetscInt nodes, const PetscReal* given,
                                hint& coordinates);

/// The rows that this rank has.
PetscErrorCode read_gradient(Mat g, hint& gradient);

}  // namespace clsolve::petsc
