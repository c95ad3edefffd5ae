#include "null_spaces.hpp"

#include "vectors.hpp"

namespace clsolve::petsc {
namespace {

constexpr PetscReal noise = 64 * PETSC_MACHINE_EPSILON;

shared<Vec> outside(MatNullSpace space, Vec v) {
  shared<Vec> rest = duplicate_of(v);
  must(MatNullSpaceRemove(space, rest));
  return rest;
}

shared<Vec> inside(MatNullSpace space, Vec v) {
  shared<Vec> part = outside(space, v);
  must(VecAYPX(part, -1, v));
  return part;
}

/// Whether A annihilates v to half the digits, and its adjoint about as well, on each row's scale.
bool is_null_on_both_sides(Vec v, Mat a) {
  const shared<Vec> scales = vector_for(a);
  const shared<Vec> image = vector_for(a);
  must(MatGetRowMaxAbs(a, scales, nullptr));
  const auto size_after = [&](auto multiply) {
    must(multiply(a, v, image));
    must(VecPointwiseDivide(image, image, scales));
    return largest_in(image);
  };
  const PetscReal size = largest_in(v);
  const PetscReal remainder = size_after(MatMult);
  return remainder <= PETSC_SQRT_MACHINE_EPSILON * size &&
         size_after(MatMultHermitianTranspose) <= noise * size + 4 * remainder;
}

}  // namespace

// Each projection is made twice, since once leaves the rounding of what it takes away.
shared<Vec> reachable_part(Vec b, Mat a) {
  MatNullSpace space = null_space_of(a, false);
  if (space == nullptr) return {};
  const shared<Vec> part = inside(space, inside(space, b));
  if (!(largest_in(part) > noise * largest_in(b)) || !is_null_on_both_sides(part, a)) return {};
  return outside(space, outside(space, b));
}

MatNullSpace null_space_of(Mat a, bool transposed) {
  MatNullSpace space = nullptr;
  must((transposed ? MatGetTransposeNullSpace : MatGetNullSpace)(a, &space));
  if (space != nullptr || !transposed) return space;
  must(MatGetNullSpace(a, &space));
  if (space == nullptr) return nullptr;
  const shared<Vec> any = vector_for(a);
  must(VecSetRandom(any, nullptr));
  return is_null_on_both_sides(inside(space, inside(space, any)), a) ? space : nullptr;
}

}  // namespace clsolve::petsc
