#pragma once

#include <petscsys.h>

#include <memory>
#include <stdexcept>
#include <string>

// Between PETSc's errors and exceptions.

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

/// The reverse, for a call of PETSc or of MPI, which has already said what is wrong.
inline void must(int status) {
  if (status != 0) throw std::runtime_error("PETSc failed with error " + std::to_string(status));
}

/// One of PETSc's objects, which the last copy destroys.
template <class Handle>
class shared {
 public:
  shared() = default;
  /// `create` is given the place for the handle.
  template <class Create>
  shared(const Create& create, PetscErrorCode (*destroy)(Handle*)) {
    Handle made = nullptr;
    must(create(&made));
    owner_.reset(made, [destroy](Handle held) { (void)destroy(&held); });
  }

  operator Handle() const { return owner_.get(); }

 private:
  std::shared_ptr<std::remove_pointer_t<Handle>> owner_;
};

/// Whether an object has one of these types, or one that is derived from it.
template <class Handle>
bool has_type(Handle handle, const char* one, const char* other = "") {
  PetscBool found = PETSC_FALSE;
  must(PetscObjectBaseTypeCompareAny(object(handle), &found, one, other, ""));
  return found == PETSC_TRUE;
}

}  // namespace clsolve::petsc
