#pragma once

#include <clsolve/any_preconditioner.hpp>

#include <petscsys.h>

#include <optional>

namespace clsolve::petsc {

/// A preconditioner on the device, which can be applied to vectors on the host.
class device_preconditioner {
 public:
  device_preconditioner(const context& ctx, any_preconditioner<PetscScalar> m);

  /// Solves M x = b or its transpose, and waits.
  void apply(const PetscScalar* b, PetscScalar* x, bool transposed);
  any_preconditioner<PetscScalar>& oriented(bool transposed = false);

 private:
  context context_;
  any_preconditioner<PetscScalar> m_;
  std::optional<any_preconditioner<PetscScalar>> transpose_;
  /// Where vectors are copied to, on a device with memory of its own.
  buffer<PetscScalar> staging_;
};

}  // namespace clsolve::petsc
