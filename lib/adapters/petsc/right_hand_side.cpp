#include "right_hand_side.hpp"

namespace clsolve::petsc {
namespace {

PetscReal largest_in(Vec v) {
  PetscReal norm = 0;
  must(VecNorm(v, NORM_INFINITY, &norm));
  return norm;
}

shared<Vec> outside(MatNullSpace space, Vec v) {
  shared<Vec> rest = vector_like(v);
  must(VecCopy(v, rest));
  must(MatNullSpaceRemove(space, rest));
  return rest;
}

shared<Vec> inside(MatNullSpace space, Vec v) {
  shared<Vec> part = outside(space, v);
  must(VecAYPX(part, -1, v));
  return part;
}

}  // namespace

shared<Vec> vector_like(Vec v) {
  return {[&](Vec* place) { return VecDuplicate(v, place); }, VecDestroy};
}

// The part is out of reach if it is a null vector on the left too. Each projection is made twice,
// since once leaves the rounding of what it takes away.
shared<Vec> reachable_part(Vec b, Mat a, bool transposed) {
  constexpr PetscReal noise = 64 * PETSC_MACHINE_EPSILON;
  MatNullSpace space = null_space_of(a, transposed);
  if (space == nullptr) return {};
  const shared<Vec> part = inside(space, inside(space, b));
  if (!(largest_in(part) > noise * largest_in(b))) return {};
  const shared<Vec> image = vector_like(b);
  PetscReal size = 0;
  must(MatNorm(a, NORM_INFINITY, &size));
  must((transposed ? MatMult : MatMultTranspose)(a, part, image));
  if (largest_in(image) > noise * size * largest_in(part)) return {};
  return outside(space, outside(space, b));
}

MatNullSpace null_space_of(Mat a, bool transposed) {
  MatNullSpace space = nullptr;
  must((transposed ? MatGetTransposeNullSpace : MatGetNullSpace)(a, &space));
  return space;
}

}  // namespace clsolve::petsc
