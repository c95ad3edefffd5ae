#include "symmetry.hpp"

#include "right_hand_side.hpp"

namespace clsolve::petsc {

// Freivalds's test: if D^-1/2 (A - A^H) D^-1/2 is not small, nor is its product with a random
// vector.
bool is_nearly_hermitian(Mat a) {
  constexpr PetscReal tolerance = 1e-4;
  const shared<Vec> scales([&](Vec* place) { return MatCreateVecs(a, place, nullptr); },
                           VecDestroy);
  must(MatGetDiagonal(a, scales));
  must(VecSqrtAbs(scales));
  must(VecReciprocal(scales));

  const shared<Vec> probe = vector_like(scales);
  const shared<Vec> difference = vector_like(scales);
  must(VecSetRandom(probe, nullptr));
  must(VecPointwiseMult(probe, probe, scales));
  must(MatMultHermitianTranspose(a, probe, difference));
  must(VecScale(difference, -1));
  must(MatMultAdd(a, probe, difference, difference));
  must(VecPointwiseMult(difference, difference, scales));
  PetscReal largest = 0;
  must(VecNorm(difference, NORM_INFINITY, &largest));
  return largest <= tolerance;
}

}  // namespace clsolve::petsc
