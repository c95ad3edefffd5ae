#pragma once

#include <clsolve/options.hpp>

#include <petscsys.h>

#include <map>

namespace clsolve::petsc {

/// Values by the options' own names.
using given_options = std::map<std::string, std::string>;

/// Adds those of a preconditioner that the owner's database has, with `prefix` before their names.
PetscErrorCode read_options(PetscObject owner, const char* prefix, given_options& given);

/// Throws for a bad value.
named_options options_from(const given_options& given);

}  // namespace clsolve::petsc
