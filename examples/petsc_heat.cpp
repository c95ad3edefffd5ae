// A PETSc program that links libclsolve_petsc: implicit steps of heat along a rod, each of which
// changes the matrix's values but not its pattern.
//   mpirun -n 2 build/bin/example-petsc_heat -ksp_view

#include <clsolve/petsc.h>
#include <petscksp.h>

namespace {

constexpr PetscInt cells = 1000;

PetscErrorCode assemble(Mat a, PetscScalar time_step) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(a, &first, &end));
  for (PetscInt i = first; i < end; ++i) {
    PetscCall(MatSetValue(a, i, i, 1 + 2 * time_step, INSERT_VALUES));
    if (i > 0) PetscCall(MatSetValue(a, i, i - 1, -time_step, INSERT_VALUES));
    if (i + 1 < cells) PetscCall(MatSetValue(a, i, i + 1, -time_step, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(PCRegisterCLSolve());
  PetscCall(PetscOptionsInsertString(nullptr, "-pc_type bjacobi -sub_pc_type " PCCLSOLVE));

  Mat a = nullptr;
  Vec before = nullptr;
  Vec after = nullptr;
  KSP ksp = nullptr;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, cells, cells, 3, nullptr, 2,
                         nullptr, &a));
  PetscCall(MatCreateVecs(a, &after, &before));
  PetscCall(VecSet(after, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));

  for (const double time_step : {1e3, 1e4, 1e5}) {
    PetscReal hottest = 0;
    PetscCall(assemble(a, time_step));
    PetscCall(VecCopy(after, before));
    PetscCall(KSPSolve(ksp, before, after));
    PetscCall(VecMax(after, nullptr, &hottest));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "the middle is at %.3f\n", hottest));
  }

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&before));
  PetscCall(VecDestroy(&after));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}
