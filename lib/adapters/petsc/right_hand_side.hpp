#pragma once

#include "guarded.hpp"

#include <petscmat.h>

namespace clsolve::petsc {

/// It has the layout of v, but not its values.
shared<Vec> vector_like(Vec v);

/// A copy of b without its part in the null space of A, or of A's transpose, if no x could reach
/// that part. Otherwise it is null. Collective.
shared<Vec> reachable_part(Vec b, Mat a, bool transposed);

/// That of A or of its transpose, which may be null.
MatNullSpace null_space_of(Mat a, bool transposed);

}  // namespace clsolve::petsc
