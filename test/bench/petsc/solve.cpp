// PETSc's side of a benchmark case, to be run under mpirun:
//   clsolve-bench-petsc PROBLEM FILE [PETSC OPTION...]
// PROBLEM is as `named_problem` takes it. It writes to FILE the seconds that set-up and solve took
// and then x, all as raw doubles.

#include "bench/named_problem.hpp"

#include <petscksp.h>

#include <fstream>

namespace {

using clsolve::bench::named_problem;

PetscErrorCode assemble(const named_problem& problem, Mat& a) {
  const clsolve::host_matrix<double>& whole = problem.a;
  auto n = static_cast<PetscInt>(whole.rows());
  PetscInt size = problem.block_size();
  PetscInt mine = PETSC_DECIDE;
  PetscInt end = 0;
  PetscCall(PetscSplitOwnershipBlock(PETSC_COMM_WORLD, size, &mine, &n));
  MPI_Scan(&mine, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD);
  std::vector<PetscInt> offsets(&whole.offsets()[end - mine], &whole.offsets()[end] + 1);
  const PetscInt start = offsets[0];
  for (PetscInt& offset : offsets) offset -= start;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &a));
  PetscCall(MatSetSizes(a, mine, mine, n, n));
  PetscCall(MatSetBlockSize(a, size));
  PetscCall(MatSetType(a, MATAIJ));
  PetscCall(MatSeqAIJSetPreallocationCSR(a, offsets.data(), &whole.columns()[start],
                                         &whole.values()[start]));
  return MatMPIAIJSetPreallocationCSR(a, offsets.data(), &whole.columns()[start],
                                      &whole.values()[start]);
}

PetscErrorCode make_vector(Mat a, const double* whole, Vec& v) {
  PetscInt first = 0;
  PetscInt end = 0;
  double* mine = nullptr;
  PetscCall(MatCreateVecs(a, &v, nullptr));
  PetscCall(VecGetOwnershipRange(v, &first, &end));
  PetscCall(VecGetArray(v, &mine));
  std::copy(whole + first, whole + end, mine);
  return VecRestoreArray(v, &mine);
}

/// PETSc wants them orthonormal.
PetscErrorCode set_near_null(Mat a, const clsolve::host_matrix<double>& modes) {
  std::vector<Vec> basis;
  for (std::int64_t j = 0; j < modes.cols(); ++j) {
    Vec v = nullptr;
    PetscCall(make_vector(a, &modes.values()[j * modes.rows()], v));
    for (Vec earlier : basis) {
      double along = 0;
      PetscCall(VecDot(v, earlier, &along));
      PetscCall(VecAXPY(v, -along, earlier));
    }
    PetscCall(VecNormalize(v, nullptr));
    basis.push_back(v);
  }
  MatNullSpace space = nullptr;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, static_cast<PetscInt>(basis.size()),
                               basis.data(), &space));
  return MatSetNearNullSpace(a, space);
}

/// What hypre's AMS needs, for this rank's edges and vertices.
struct edge_hints {
  Mat gradient = nullptr;
  PetscInt dimensions = 0;
  std::vector<PetscReal> places;
};

PetscErrorCode make_edge_hints(Mat a, const clsolve::host_matrix<double>& gradient,
                               const clsolve::host_matrix<double>& coordinates, edge_hints& made) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscCall(MatGetOwnershipRange(a, &first, &end));
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, end - first, PETSC_DECIDE, PETSC_DECIDE,
                         static_cast<PetscInt>(gradient.cols()), 2, nullptr, 2, nullptr,
                         &made.gradient));
  for (PetscInt i = first; i < end; ++i) {
    const PetscInt start = gradient.offsets()[i];
    PetscCall(MatSetValues(made.gradient, 1, &i, gradient.offsets()[i + 1] - start,
                           &gradient.columns()[start], &gradient.values()[start], INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(made.gradient, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(made.gradient, MAT_FINAL_ASSEMBLY));
  PetscCall(MatGetOwnershipRangeColumn(made.gradient, &first, &end));
  made.dimensions = static_cast<PetscInt>(coordinates.cols());
  for (PetscInt v = first; v < end; ++v)
    for (PetscInt d = 0; d < made.dimensions; ++d)
      made.places.push_back(coordinates.values()[v + d * coordinates.rows()]);
  return 0;
}

PetscErrorCode give([[maybe_unused]] KSP ksp, [[maybe_unused]] edge_hints& hints) {
#ifdef PETSC_HAVE_HYPRE
  PC pc = nullptr;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCHYPRESetDiscreteGradient(pc, hints.gradient));
  const PetscInt vertices = static_cast<PetscInt>(hints.places.size()) / hints.dimensions;
  PetscCall(PCSetCoordinates(pc, hints.dimensions, vertices, hints.places.data()));
#endif
  return 0;
}

PetscErrorCode solve(Mat a, edge_hints& hints, Vec b, Vec x, PetscInt most_iterations) {
  KSP ksp = nullptr;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetTolerances(ksp, 1e-8, 0, PETSC_DEFAULT, most_iterations));
  PetscCall(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetFromOptions(ksp));
  if (hints.gradient != nullptr) PetscCall(give(ksp, hints));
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
  if (argc < 3) return 2;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const named_problem problem(argv[1]);
  Mat a = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  PetscCall(assemble(problem, a));
  PetscCall(make_vector(a, problem.b.data(), b));
  PetscCall(VecDuplicate(b, &x));
  if (problem.near_null) PetscCall(set_near_null(a, *problem.near_null));
  edge_hints hints;
  if (problem.gradient && problem.coordinates)
    PetscCall(make_edge_hints(a, *problem.gradient, *problem.coordinates, hints));
  // Two iterations warm it up, as earlier runs do for the other entrants.
  PetscCall(solve(a, hints, b, x, 2));
  MPI_Barrier(PETSC_COMM_WORLD);
  const double start = MPI_Wtime();
  PetscCall(solve(a, hints, b, x, 1000));
  PetscCall(save(MPI_Wtime() - start, x, argv[2]));
  return PetscFinalize();
}
