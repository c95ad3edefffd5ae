#pragma once

#include "guarded.hpp"

#include <petscmat.h>

// What follows from `MatSetNullSpace` for a solve with A or with its transpose. Both are
// collective.

namespace clsolve::petsc {

/// A copy of b without the part in A's null space, if no x could reach that part. It returns null
/// if b is to stay as it is.
shared<Vec> reachable_part(Vec b, Mat a);

/// It returns null if none is known.
MatNullSpace null_space_of(Mat a, bool transposed);

}  // namespace clsolve::petsc
