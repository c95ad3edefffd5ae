#pragma once

#include <petscsys.h>

#include <new>

namespace clsolve::petsc {

PetscObject object(auto* handle) { return reinterpret_cast<PetscObject>(handle); }

/// Turns an exception into PETSc's kind of error, since C frames lie above.
template <class Work>
PetscErrorCode guarded(const Work& work) noexcept try {
  work();
  return 0;
} catch (const std::bad_alloc&) {
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_MEM, "clsolve: the host is out of memory");
} catch (const std::exception& e) {
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "clsolve: %s", e.what());
}

}  // namespace clsolve::petsc
