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

/// Whether the adjoint annihilates a null vector about as well as A does, on each row's own scale.
bool is_null_on_the_left(Vec v, Mat a) {
  const shared<Vec> scales = vector_for(a);
  const shared<Vec> image = vector_for(a);
  must(MatGetRowMaxAbs(a, scales, nullptr));
  const auto size_after = [&](auto multiply) {
    must(multiply(a, v, image));
    must(VecPointwiseDivide(image, image, scales));
    return largest_in(image);
  };
  const PetscReal allowed = noise * largest_in(v) + 4 * size_after(MatMult);
  return size_after(MatMultHermitianTranspose) <= allowed;
}

}  // namespace

// The range of the transpose is orthogonal to the conjugates of A's null vectors. Each projection
// is made twice, since once leaves the rounding of what it takes away.
shared<Vec> reachable_part(Vec b, Mat a, bool transposed) {
  MatNullSpace space = null_space_of(a, false);
  if (space == nullptr) return {};
  const shared<Vec> given = duplicate_of(b);
  if (transposed) must(VecConjugate(given));
  const shared<Vec> part = inside(space, inside(space, given));
  if (!(largest_in(part) > noise * largest_in(b))) return {};
  if (!transposed && !is_null_on_the_left(part, a)) return {};
  shared<Vec> rest = outside(space, outside(space, given));
  if (transposed) must(VecConjugate(rest));
  return rest;
}

MatNullSpace null_space_of(Mat a, bool transposed) {
  MatNullSpace space = nullptr;
  must((transposed ? MatGetTransposeNullSpace : MatGetNullSpace)(a, &space));
  if (space != nullptr || !transposed) return space;
  must(MatGetNullSpace(a, &space));
  if (space == nullptr) return nullptr;
  const shared<Vec> any = vector_for(a);
  must(VecSetRandom(any, nullptr));
  return is_null_on_the_left(inside(space, inside(space, any)), a) ? space : nullptr;
}

}  // namespace clsolve::petsc
