#pragma once

#include <petscvec.h>

// What PETSc spells differently from one release to another.

namespace clsolve::petsc {

#if PETSC_VERSION_GE(3, 23, 0)
using option_items = PetscOptionItems;
#else
using option_items = PetscOptionItems*;
#endif

#if PETSC_VERSION_GE(3, 22, 0)
using rank_count = PetscMPIInt;
#else
using rank_count = PetscInt;
#endif

/// Marks a vector as the result of a step that failed.
inline PetscErrorCode fill_with_infinity(Vec x) {
#if PETSC_VERSION_GE(3, 22, 0)
  return VecFlag(x, 1);
#else
  return VecSetInf(x);
#endif
}

}  // namespace clsolve::petsc
