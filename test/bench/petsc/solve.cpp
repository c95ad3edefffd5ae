// PETSc's side of a benchmark case, to be run under mpirun:
//   clsolve-bench-petsc poisson3d|convection3d SIDE FILE [PETSC OPTION...]
// It solves the problem with b all ones, and writes to FILE the seconds that set-up and solve
// took and then x, all as raw doubles.

#include "problems/problems.hpp"

#include <petscksp.h>

#include <fstream>
#include <numeric>
#include <string>

namespace {

PetscErrorCode assemble(const clsolve::host_matrix<double>& whole, Mat& a) {
  auto n = static_cast<PetscInt>(whole.rows());
  PetscInt mine = PETSC_DECIDE;
  PetscInt end = 0;
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &mine, &n));
  MPI_Scan(&mine, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, mine, mine, n, n, 7, nullptr, 7, nullptr, &a));
  for (PetscInt row = end - mine; row < end; ++row) {
    const int start = whole.offsets()[row];
    PetscCall(MatSetValues(a, 1, &row, whole.offsets()[row + 1] - start, &whole.columns()[start],
                           &whole.values()[start], INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY);
}

PetscErrorCode solve(Mat a, Vec b, Vec x, PetscInt most_iterations) {
  KSP ksp = nullptr;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetTolerances(ksp, 1e-8, 0, PETSC_DEFAULT, most_iterations));
  PetscCall(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));
  return KSPDestroy(&ksp);
}

PetscErrorCode save(double seconds, Vec x, const char* path) {
  VecScatter scatter = nullptr;
  Vec whole = nullptr;
  PetscCall(VecScatterCreateToZero(x, &scatter, &whole));
  PetscCall(VecScatterBegin(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscCall(VecScatterEnd(scatter, x, whole, INSERT_VALUES, SCATTER_FORWARD));
  PetscInt size = 0;
  const double* values = nullptr;
  PetscCall(VecGetSize(whole, &size));
  PetscCall(VecGetArrayRead(whole, &values));
  if (size == 0) return 0;
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&seconds), sizeof seconds);
  file.write(reinterpret_cast<const char*>(values), std::streamsize{size} * 8);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const auto make = std::string_view(argv[1]) == "poisson3d"
                        ? clsolve::problems::poisson3d<double>
                        : clsolve::problems::convection3d<double>;
  Mat a = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  PetscCall(assemble(make(std::atoi(argv[2])), a));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(b, 1));
  // Two iterations warm it up, as earlier runs do for the other entrants.
  PetscCall(solve(a, b, x, 2));
  MPI_Barrier(PETSC_COMM_WORLD);
  const double start = MPI_Wtime();
  PetscCall(solve(a, b, x, 10000));
  PetscCall(save(MPI_Wtime() - start, x, argv[3]));
  return PetscFinalize();
}
