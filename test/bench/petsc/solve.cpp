// PETSc's side of a benchmark case, to be run under mpirun:
//   clsolve-bench-petsc PROBLEM FILE [-partition] [-counts] [PETSC OPTION...]
// PROBLEM is as `named_problem` takes it. It writes to FILE the seconds that set-up and solve took
// and then x, all as raw doubles. With -partition, Scotch shares out the rows. With -counts there
// is no warm-up, and it prints the counts of the solve as JSON.

#include "bench/petsc/spread.hpp"
#include "petsc/opencl_watch.hpp"

#include <malloc.h>

#include <fstream>

namespace clsolve::bench {
namespace {

bool has(const char* option) {
  PetscBool found = PETSC_FALSE;
  return PetscOptionsHasName(nullptr, nullptr, option, &found) == 0 && found == PETSC_TRUE;
}

struct spread_problem {
  IS rows = nullptr;
  Mat a = nullptr;
  std::vector<Vec> b;
  Vec x = nullptr;
  /// What hypre's AMS needs, for this rank's edges and vertices.
  Mat gradient = nullptr;
  std::vector<Vec> coordinates;
};

/// PETSc wants them orthonormal.
PetscErrorCode set_near_null(Mat a, const std::vector<Vec>& basis) {
  if (basis.empty()) return 0;
  for (auto v = basis.begin(); v != basis.end(); ++v) {
    for (auto earlier = basis.begin(); earlier != v; ++earlier) {
      double along = 0;
      PetscCall(VecDot(*v, *earlier, &along));
      PetscCall(VecAXPY(*v, -along, *earlier));
    }
    PetscCall(VecNormalize(*v, nullptr));
  }
  MatNullSpace space = nullptr;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, static_cast<PetscInt>(basis.size()),
                               basis.data(), &space));
  return MatSetNearNullSpace(a, space);
}

PetscErrorCode spread_all(const named_problem& whole, spread_problem& made) {
  const host_matrix<double> none;
  std::vector<Vec> modes;
  PetscCall(choose_rows(whole.a, of_first(whole.block_size()), has("-partition"), made.rows));
  PetscCall(spread(whole.a, made.rows, made.rows, made.a));
  PetscCall(spread(host_matrix<double>::dense(whole.a.rows(), 1, whole.b), made.rows, made.b));
  PetscCall(VecDuplicate(made.b[0], &made.x));
  PetscCall(spread(whole.near_null.value_or(none), made.rows, modes));
  PetscCall(set_near_null(made.a, modes));
  if (of_first(whole.gradient && whole.coordinates ? 1 : 0) == 0) return 0;
  IS vertices = nullptr;
  PetscCall(choose_rows(whole.coordinates.value_or(none), 1, false, vertices));
  PetscCall(spread(whole.gradient.value_or(none), made.rows, vertices, made.gradient));
  return spread(whole.coordinates.value_or(none), vertices, made.coordinates);
}

PetscErrorCode give_edge_hints([[maybe_unused]] KSP ksp, [[maybe_unused]] const spread_problem& p) {
#ifdef PETSC_HAVE_HYPRE
  PC pc = nullptr;
  PetscInt vertices = 0;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCHYPRESetDiscreteGradient(pc, p.gradient));
  PetscCall(VecGetLocalSize(p.coordinates[0], &vertices));
  const auto dimensions = static_cast<PetscInt>(p.coordinates.size());
  std::vector<PetscReal> places(p.coordinates.size() * vertices);
  for (PetscInt d = 0; d < dimensions; ++d) {
    const double* values = nullptr;
    PetscCall(VecGetArrayRead(p.coordinates[d], &values));
    for (PetscInt v = 0; v < vertices; ++v) places[v * dimensions + d] = values[v];
    PetscCall(VecRestoreArrayRead(p.coordinates[d], &values));
  }
  PetscCall(PCSetCoordinates(pc, dimensions, vertices, places.data()));
#endif
  return 0;
}

/// On a CPU this includes the device's buffers, and its compiler.
double bytes_on_heap() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Each figure is the largest of any rank.
PetscErrorCode print_counts(KSP ksp, const opencl_watch::iteration_counts& counts, double held) {
  PetscInt iterations = 0;
  const char* reason = nullptr;
  std::array bytes{opencl_watch::peak_bytes(), held};
  MPI_Allreduce(MPI_IN_PLACE, bytes.data(), 2, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(KSPGetConvergedReasonString(ksp, &reason));
  return PetscPrintf(
      PETSC_COMM_WORLD,
      R"({"reason": "%s", "iterations": %d, "device_bytes": %.9e, "held_bytes": %.9e, %s})"
      "\n",
      reason, static_cast<int>(iterations), bytes[0], bytes[1], counts.as_json().c_str());
}

PetscErrorCode solve(const spread_problem& p, PetscInt most_iterations) {
  KSP ksp = nullptr;
  std::optional<opencl_watch::iteration_counts> counts;
  const double before = bytes_on_heap();
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, p.a, p.a));
  PetscCall(KSPSetTolerances(ksp, 1e-8, 0, PETSC_DEFAULT, most_iterations));
  PetscCall(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetFromOptions(ksp));
  if (p.gradient != nullptr) PetscCall(give_edge_hints(ksp, p));
  if (has("-counts")) counts.emplace(ksp);
  PetscCall(KSPSolve(ksp, p.b[0], p.x));
  if (counts) PetscCall(print_counts(ksp, *counts, bytes_on_heap() - before));
  return KSPDestroy(&ksp);
}

PetscErrorCode run(const char* name, const char* path) {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  named_problem whole = rank == 0 ? named_problem(name) : named_problem();
  spread_problem p;
  PetscCall(spread_all(whole, p));
  // Two iterations warm it up, as earlier runs do for the other entrants.
  if (!has("-counts")) PetscCall(solve(p, 2));
  MPI_Barrier(PETSC_COMM_WORLD);
  const double start = MPI_Wtime();
  PetscCall(solve(p, 1000));
  const double seconds = MPI_Wtime() - start;
  std::vector<double>& x = whole.b;
  PetscCall(gather(p.x, p.rows, x));
  if (rank > 0) return 0;
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&seconds), sizeof seconds);
  file.write(reinterpret_cast<const char*>(x.data()), std::ssize(x) * 8);
  return 0;
}

}  // namespace
}  // namespace clsolve::bench

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(clsolve::bench::run(argv[1], argv[2]));
  return PetscFinalize();
}
