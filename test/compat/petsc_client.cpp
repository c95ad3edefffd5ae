// Frozen: a program that uses the PETSc preconditioner of release 0.1, with each of its options.

#include <clsolve/petsc.h>
#include <petscksp.h>

#include <array>
#include <string>

namespace {

PetscErrorCode solve(Mat a, const std::string& options) {
  KSP ksp = nullptr;
  PC pc = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  PetscScalar sum = 0;
  PetscInt unused = 0;
  PetscCall(PetscOptionsClear(nullptr));
  PetscCall(PetscOptionsInsertString(nullptr, options.c_str()));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(b, 16));
  PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetType(ksp, KSPPREONLY));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCCLSOLVE));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(VecSum(x, &sum));
  PetscCall(PetscOptionsAllUsed(nullptr, &unused));
  PetscCheck(unused == 0 && PetscAbsScalar(sum - 5) < 1e-4, PETSC_COMM_SELF, PETSC_ERR_PLIB,
             "failed with %s", options.c_str());
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  return KSPDestroy(&ksp);
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(PCRegisterCLSolve());
  std::array<PetscInt, 3> offsets{0, 2, 4};
  std::array<PetscInt, 4> columns{0, 1, 0, 1};
  std::array<PetscScalar, 4> values{4, 2, 2, 5};
  Mat a = nullptr;
  PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, 2, 2, offsets.data(), columns.data(),
                                      values.data(), &a));
  for (const char* options :
       {"ilu -pc_clsolve_ordering natural -pc_clsolve_zero_pivot 1e-9 -pc_clsolve_boost 0.1",
        "ic -pc_clsolve_ordering rcm -pc_clsolve_fill 1",
        "lu -pc_clsolve_ordering amd -pc_clsolve_device 0",
        "cholesky -pc_clsolve_cache petsc_cache -pc_clsolve_profile absent.json"})
    PetscCall(solve(a, std::string("-pc_clsolve_factorization ") + options));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}
