#include "symmetry.hpp"

#include "vectors.hpp"

namespace clsolve::petsc {

// Freivalds's test: if D^-1/2 (A - A^H) D^-1/2 is not small, nor is its product with a random
// vector.
bool is_nearly_hermitian(Mat a) {
  constexpr PetscReal tolerance = 1e-4F;
  const shared<Vec> scales = vector_for(a);
  must(MatGetDiagonal(a, scales));
  must(VecSqrtAbs(scales));
  must(VecReciprocal(scales));

  const shared<Vec> probe = vector_for(a);
  const shared<Vec> difference = vector_for(a);
  must(VecSetRandom(probe, nullptr));
  must(VecPointwiseMult(probe, probe, scales));
  must(MatMultHermitianTranspose(a, probe, difference));
  must(VecScale(difference, -1));
  must(MatMultAdd(a, probe, difference, difference));
  must(VecPointwiseMult(difference, difference, scales));
  return largest_in(difference) <= tolerance;
}

}  // namespace clsolve::petsc
