#pragma once

#include <petscsys.h>

namespace clsolve::petsc {

/// Offers the sparse direct solver to `PCLU` and `PCCHOLESKY`.
PetscErrorCode register_solver_type();

}  // namespace clsolve::petsc
