// A PETSc program that knows nothing of clsolve. It solves convection and diffusion on a grid,
// with PETSc's options and its own:
//   -side N  -drift D     the grid, and how unsymmetric the matrix is
//   -steps N              further solves, with new values;  -regrow gives each a new pattern too
//   -turn                 the third solve's matrix is the second's, transposed in place
//   -transposed           solves with the transpose
//   -bad_row R -bad_value V   the first solve's row R is V times the identity's
//   -coupled              but for its other entries,
//   -no_diagonal          or is left empty
//   -idle                 the last rank has no rows
// Each rank prints a line of JSON for each solve.

#include "opencl_watch.hpp"

#include <cmath>

namespace {

struct settings {
  PetscInt side = 12;
  PetscReal drift = 0.1;
  PetscInt steps = 1;
  PetscInt bad_row = -1;
  PetscReal bad_value = 0;
};

bool has(const char* option) {
  PetscBool found = PETSC_FALSE;
  return PetscOptionsHasName(nullptr, nullptr, option, &found) == 0 && found == PETSC_TRUE;
}

PetscErrorCode assemble(Mat a, const settings& s, PetscInt step) {
  PetscInt first = 0;
  PetscInt end = 0;
  const PetscInt n = s.side * s.side * s.side;
  PetscCall(MatGetOwnershipRange(a, &first, &end));
  for (PetscInt i = first; i < end; ++i) {
    const bool bad = step == 0 && i == s.bad_row;
    if (bad && has("-no_diagonal")) continue;
    const double scale = bad && !has("-coupled") ? 0 : 1;
    PetscCall(MatSetValue(a, i, i, bad ? s.bad_value : 6 + step * (i % 3), INSERT_VALUES));
    for (const PetscInt stride : {PetscInt{1}, s.side, s.side * s.side}) {
      const PetscInt place = i / stride % s.side;
      if (place > 0)
        PetscCall(MatSetValue(a, i, i - stride, scale * (-1 - s.drift), INSERT_VALUES));
      if (place + 1 < s.side)
        PetscCall(MatSetValue(a, i, i + stride, scale * (-1 + s.drift), INSERT_VALUES));
    }
    if (step > 0 && has("-regrow"))
      PetscCall(MatSetValue(a, i, (i + 2 * step + 1) % n, 0.25, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

PetscErrorCode solve(KSP ksp, Mat a, const opencl_watch::iteration_counts& counts) {
  Vec wanted = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecDuplicate(x, &wanted));
  PetscCall(VecGetOwnershipRange(wanted, &first, &end));
  for (PetscInt i = first; i < end; ++i)
    PetscCall(VecSetValue(wanted, i, std::sin(i), INSERT_VALUES));
  PetscCall(VecAssemblyBegin(wanted));
  PetscCall(VecAssemblyEnd(wanted));
  PetscCall((has("-transposed") ? MatMultTranspose : MatMult)(a, wanted, b));
  PetscCall((has("-transposed") ? KSPSolveTranspose : KSPSolve)(ksp, b, x));

  const char* reason = nullptr;
  PC pc = nullptr;
  PCFailedReason failure = PC_NOERROR;
  PetscInt iterations = 0;
  PetscReal residual = 0;
  PetscReal error = 0;
  PetscCall(KSPGetConvergedReasonString(ksp, &reason));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetFailedReason(pc, &failure));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetResidualNorm(ksp, &residual));
  PetscCall(VecAXPY(x, -1, wanted));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(PetscSynchronizedPrintf(
      PETSC_COMM_WORLD,
      "{\"reason\": \"%s\", \"pc\": \"%s\", \"iterations\": %d, \"error\": %.9e, %s}\n", reason,
      PCFailedReasons[failure], static_cast<int>(iterations), std::isfinite(error) ? error : 1e99,
      counts.as_json().c_str()));
  PetscCall(PetscSynchronizedFlush(PETSC_COMM_WORLD, PETSC_STDOUT));
  for (Vec* v : {&wanted, &b, &x}) PetscCall(VecDestroy(v));
  return 0;
}

PetscErrorCode create_matrix(const settings& s, Mat& a) {
  const PetscInt n = s.side * s.side * s.side;
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  PetscInt mine = PETSC_DECIDE;
  if (has("-idle")) mine = rank + 1 == ranks ? 0 : n / (ranks - 1);
  PetscCall(MatCreate(PETSC_COMM_WORLD, &a));
  PetscCall(MatSetSizes(a, mine, mine, n, n));
  PetscCall(MatSetFromOptions(a));
  PetscCall(MatSetUp(a));
  return MatSetOption(a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  settings s;
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-side", &s.side, nullptr));
  PetscCall(PetscOptionsGetReal(nullptr, nullptr, "-drift", &s.drift, nullptr));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-steps", &s.steps, nullptr));
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-bad_row", &s.bad_row, nullptr));
  PetscCall(PetscOptionsGetReal(nullptr, nullptr, "-bad_value", &s.bad_value, nullptr));
  Mat a = nullptr;
  KSP ksp = nullptr;
  PetscCall(create_matrix(s, a));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetTolerances(ksp, 1e-9, 0, PETSC_DEFAULT, 500));
  opencl_watch::iteration_counts counts(ksp);
  for (PetscInt step = 0; step < s.steps; ++step) {
    if (step == 2 && has("-turn"))
      PetscCall(MatTranspose(a, MAT_INPLACE_MATRIX, &a));
    else
      PetscCall(assemble(a, s, step));
    PetscCall(KSPSetOperators(ksp, a, a));
    if (step == 0) PetscCall(KSPSetFromOptions(ksp));
    PetscCall(solve(ksp, a, counts));
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}
