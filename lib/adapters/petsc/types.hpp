#pragma once

#include <petscsys.h>

namespace clsolve::petsc {

PetscErrorCode register_preconditioner_type();
PetscErrorCode register_krylov_type();
/// Offers the sparse direct solver to `PCLU` and `PCCHOLESKY`.
PetscErrorCode register_solver_type();

}  // namespace clsolve::petsc
