#pragma once

#include "guarded.hpp"

#include <petscmat.h>

namespace clsolve::petsc {

/// It has the layout of the matrix's columns.
inline shared<Vec> vector_for(Mat a) {
  return {[&](Vec* place) { return MatCreateVecs(a, place, nullptr); }, VecDestroy};
}

inline shared<Vec> duplicate_of(Vec v) {
  shared<Vec> made([&](Vec* place) { return VecDuplicate(v, place); }, VecDestroy);
  must(VecCopy(v, made));
  return made;
}

inline PetscReal largest_in(Vec v) {
  PetscReal norm = 0;
  must(VecNorm(v, NORM_INFINITY, &norm));
  return norm;
}

}  // namespace clsolve::petsc
