#include <clsolve/petsc.h>

#include "guarded.hpp"
#include "rank_device.hpp"
#include "types.hpp"

namespace clsolve::petsc {
namespace {

bool registered = false;

PetscErrorCode finalize() {
  release_contexts();
  registered = false;
  return 0;
}

}  // namespace
}  // namespace clsolve::petsc

// NOLINTBEGIN(readability-identifier-naming)
PetscErrorCode PCRegisterCLSolve() {
  using namespace clsolve::petsc;
  PetscErrorCode code = 0;
  PetscFunctionBegin;
  if (registered) PetscFunctionReturn(0);
  PetscCall(guarded([&] { code = meet_neighbours(); }));
  PetscCall(code);
  PetscCall(register_preconditioner_type());
  PetscCall(register_krylov_type());
  PetscCall(register_solver_type());
  PetscCall(PetscRegisterFinalize(finalize));
  registered = true;
  PetscFunctionReturn(0);
}

/// What `-dll_append` calls. PETSc makes the name from the file's.
PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_clsolve_petsc() { return PCRegisterCLSolve(); }
// NOLINTEND(readability-identifier-naming)
