#pragma once

/* clsolve as PETSc's preconditioner and solver, for C and C++ programs that link libclsolve_petsc.
 */

#include <petscpc.h>

/** For `PCSetType`. */
#define PCCLSOLVE "clsolve"
/** For `KSPSetType`. It needs the preconditioner of that name. */
#define KSPCLSOLVE "clsolve"
/** For `PCFactorSetMatSolverType` and `MatGetFactor`. */
#define MATSOLVERCLSOLVE "clsolve"

/** Registers those types until `PetscFinalize`. Call it after `PetscInitialize`. It is collective
 * on `PETSC_COMM_WORLD`, since the ranks of a host find each other here. Later calls do nothing. */
/* NOLINTNEXTLINE(readability-identifier-naming) */
PETSC_EXTERN PetscErrorCode PCRegisterCLSolve(void);
