#pragma once

#include <petscmat.h>

namespace clsolve::petsc {

/// Whether every row is near enough to its column for CG, on the scale of the diagonal. It takes
/// two products, where `MatIsHermitian` would copy the matrix and go by an absolute tolerance.
/// Collective.
bool is_nearly_hermitian(Mat a);

}  // namespace clsolve::petsc
