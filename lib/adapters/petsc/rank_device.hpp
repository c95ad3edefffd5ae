#pragma once

#include <clsolve/options.hpp>

#include <petscsys.h>

namespace clsolve::petsc {

/// Finds this rank's place among those on its host. Collective on `PETSC_COMM_WORLD`.
PetscErrorCode meet_neighbours();

/// A context on this rank's share of the chosen devices. All blocks of the rank use the same one,
/// which is kept until `release_contexts`, so that programs are built once.
const context& context_for(const named_options& choice);
void release_contexts() noexcept;

/// The device's position in `list_devices()`, which tells two of one model apart.
std::ptrdiff_t device_number(const named_options& choice);

/// Throws unless an OpenCL call succeeded.
void check(int status, const char* call);

}  // namespace clsolve::petsc
