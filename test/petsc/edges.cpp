// A PETSc program that was written for hypre's AMS. It solves curl-curl on a grid of squares, and
// prints a line of JSON.

#include <petscksp.h>

#include <array>
#include <vector>

namespace {

constexpr PetscInt side = 40;
constexpr PetscInt across = side + 1;
constexpr PetscInt edges = 2 * side * across;

PetscInt along_x(PetscInt x, PetscInt y) { return y * side + x; }
PetscInt along_y(PetscInt x, PetscInt y) { return side * across + y * across + x; }

PetscErrorCode assemble(Mat& a) {
  constexpr std::array<PetscScalar, 4> signs{1, 1, -1, -1};
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, edges, edges, 7, nullptr, &a));
  for (PetscInt cell = 0; cell < side * side; ++cell) {
    const PetscInt x = cell % side;
    const PetscInt y = cell / side;
    const std::array round{along_x(x, y), along_y(x + 1, y), along_x(x, y + 1), along_y(x, y)};
    for (std::size_t k = 0; k < 16; ++k)
      PetscCall(MatSetValue(a, round.at(k / 4), round.at(k % 4),
                            signs.at(k / 4) * signs.at(k % 4) + (k / 4 == k % 4 ? 1e-3 : 0),
                            ADD_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

PetscErrorCode give_hints(PC pc) {
  Mat g = nullptr;
  std::vector<PetscReal> places;
  const auto join = [&](PetscInt edge, PetscInt from, PetscInt to) {
    const std::array ends{from, to};
    constexpr std::array<PetscScalar, 2> signs{-1, 1};
    return MatSetValues(g, 1, &edge, 2, ends.data(), signs.data(), INSERT_VALUES);
  };
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, edges, across * across, 2, nullptr, &g));
  for (PetscInt v = 0; v < across * across; ++v) {
    const PetscInt x = v % across;
    const PetscInt y = v / across;
    places.insert(places.end(), {static_cast<PetscReal>(x), static_cast<PetscReal>(y)});
    if (x < side) PetscCall(join(along_x(x, y), v, v + 1));
    if (y < side) PetscCall(join(along_y(x, y), v, v + across));
  }
  PetscCall(MatAssemblyBegin(g, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(g, MAT_FINAL_ASSEMBLY));
  PetscCall(PCHYPRESetDiscreteGradient(pc, g));
  PetscCall(PCSetCoordinates(pc, 2, across * across, places.data()));
  return MatDestroy(&g);
}

}  // namespace

int main(int argc, char** argv) {
  Mat a = nullptr;
  KSP ksp = nullptr;
  PC pc = nullptr;
  std::array<Vec, 3> vectors{};
  auto& [wanted, b, x] = vectors;
  PetscInt iterations = 0;
  PetscReal error = 0;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(assemble(a));
  PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  for (Vec& v : vectors) PetscCall(MatCreateVecs(a, &v, nullptr));
  PetscCall(VecSetRandom(wanted, nullptr));
  PetscCall(MatMult(a, wanted, b));
  // Hints must replace a set-up that was made without them.
  PetscCall(KSPSetUp(ksp));
  PetscCall(give_hints(pc));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecAXPY(x, -1, wanted));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(PetscPrintf(PETSC_COMM_SELF, "{\"iterations\": %d, \"error\": %.9e}\n",
                        static_cast<int>(iterations), error));
  // After a reset they must not be held against a matrix of another size.
  PetscCall(KSPReset(ksp));
  PetscCall(MatDestroy(&a));
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, 1, 1, 1, nullptr, &a));
  PetscCall(MatSetValue(a, 0, 0, 1, INSERT_VALUES));
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetUp(ksp));
  for (Vec& v : vectors) PetscCall(VecDestroy(&v));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}
