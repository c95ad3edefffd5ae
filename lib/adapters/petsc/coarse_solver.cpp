#include "coarse_solver.hpp"

#include "vectors.hpp"

#include <petsc/private/petscimpl.h>

#include <algorithm>

namespace clsolve::petsc {
namespace {

/// Whether every rank can afford to factor it.
bool is_small(Mat a) {
  constexpr PetscInt most_rows = 2000;
  PetscInt rows = 0;
  must(MatGetSize(a, &rows, nullptr));
  return rows <= most_rows;
}

shared<Mat> matrix_of(MPI_Comm comm, const detail::coarse_rows& rows) {
  const auto own = static_cast<PetscInt>(rows.offsets.size() - 1);
  const shared<PetscLayout> layout(
      [&](PetscLayout* place) {
        return PetscLayoutCreateFromSizes(comm, own, PETSC_DECIDE, 1, place);
      },
      PetscLayoutDestroy);
  const PetscInt* starts = nullptr;
  must(PetscLayoutGetRanges(layout, &starts));
  const std::vector<PetscInt> offsets(rows.offsets.begin(), rows.offsets.end());
  std::vector<PetscInt> columns;
  columns.reserve(rows.columns.size());
  for (const auto& [rank, index] : rows.columns) columns.push_back(starts[rank] + index);

  shared<Mat> a([&](Mat* place) { return MatCreate(comm, place); }, MatDestroy);
  must(MatSetSizes(a, own, own, PETSC_DETERMINE, PETSC_DETERMINE));
  must(MatSetBlockSize(a, rows.block_size));
  must(MatSetType(a, MATMPIAIJ));
  must(MatMPIAIJSetPreallocationCSR(a, offsets.data(), columns.data(),
                                    static_cast<const PetscScalar*>(rows.values)));
  return a;
}

template <class T>
void write(const T* values, Vec to) {
  PetscInt size = 0;
  PetscScalar* array = nullptr;
  must(VecGetLocalSize(to, &size));
  must(VecGetArrayWrite(to, &array));
  std::copy_n(values, size, array);
  must(VecRestoreArrayWrite(to, &array));
}

/// PETSc wants them orthonormal.
void set_near_null(Mat a, const std::vector<std::vector<double>>& modes) {
  std::vector<shared<Vec>> basis;
  for (const std::vector<double>& mode : modes) {
    const shared<Vec> v = vector_for(a);
    write(mode.data(), v);
    for (const shared<Vec>& earlier : basis) {
      PetscScalar along = 0;
      must(VecDot(v, earlier, &along));
      must(VecAXPY(v, -along, earlier));
    }
    PetscReal norm = 0;
    must(VecNorm(v, NORM_2, &norm));
    if (!std::isnormal(norm)) continue;
    must(VecScale(v, 1 / norm));
    basis.push_back(v);
  }
  const std::vector<Vec> handles(basis.begin(), basis.end());
  const shared<MatNullSpace> space(
      [&](MatNullSpace* place) {
        return MatNullSpaceCreate(PetscObjectComm(object(a)), PETSC_FALSE,
                                  static_cast<PetscInt>(handles.size()), handles.data(), place);
      },
      MatNullSpaceDestroy);
  must(MatSetNearNullSpace(a, space));
}

/// Of the solver's inverse, by two steps of the power method.
PetscReal estimated_norm(KSP ksp, Mat a) {
  const shared<Vec> b = vector_for(a);
  const shared<Vec> x = vector_for(a);
  PetscReal norm = 0;
  must(VecSetRandom(x, nullptr));
  for (int step = 0; step < 2; ++step) {
    must(VecNormalize(x, nullptr));
    must(VecCopy(x, b));
    must(KSPSolve(ksp, b, x));
  }
  must(VecNorm(x, NORM_2, &norm));
  return norm;
}

PC preconditioner_of(KSP ksp) {
  PC pc = nullptr;
  must(KSPGetPC(ksp, &pc));
  return pc;
}

bool is_given(KSP ksp, const char* option) {
  PetscBool found = PETSC_FALSE;
  must(PetscOptionsHasName(object(ksp)->options, object(ksp)->prefix, option, &found));
  return found == PETSC_TRUE;
}

/// The options have the last word.
void give_types(KSP ksp, KSPType method, PCType preconditioner) {
  must(KSPSetType(ksp, method));
  must(PCSetType(preconditioner_of(ksp), preconditioner));
  must(KSPSetFromOptions(ksp));
}

/// If it is `redundant`, a pivot that is only rounding becomes 1, which fixes one unknown of a
/// singular system. Elimination can magnify such a pivot, so the threshold rises for as long as the
/// inverse shows that one is left.
void replace_null_pivots(KSP ksp) {
  constexpr PetscReal noise = 256 * PETSC_MACHINE_EPSILON;
  constexpr PetscReal growth = 32;
  constexpr PetscReal surely_a_pivot = 1e-3F;
  if (!has_type(preconditioner_of(ksp), PCREDUNDANT)) return;
  Mat a = nullptr;
  KSP inner = nullptr;
  must(KSPGetOperators(ksp, nullptr, &a));
  must(PCRedundantGetKSP(preconditioner_of(ksp), &inner));
  PC factors = preconditioner_of(inner);
  must(PCFactorSetShiftType(factors, MAT_SHIFT_INBLOCKS));
  must(PCFactorSetShiftAmount(factors, 1));
  PetscReal threshold = noise;
  do {
    must(PCFactorSetZeroPivot(factors, threshold));
    must(PetscObjectStateIncrease(object(a)));
    threshold *= growth;
  } while (estimated_norm(ksp, a) * noise > 1 && threshold < surely_a_pivot);
}

shared<KSP> solver_for(PC owner, Mat a) {
  shared<KSP> ksp([&](KSP* place) { return KSPCreate(PetscObjectComm(object(a)), place); },
                  KSPDestroy);
  must(PetscObjectSetOptions(object(KSP{ksp}), object(owner)->options));
  must(PetscObjectIncrementTabLevel(object(KSP{ksp}), object(owner), 1));
  must(KSPSetOptionsPrefix(ksp, object(owner)->prefix));
  must(KSPAppendOptionsPrefix(ksp, "pc_clsolve_coarse_"));
  must(KSPSetOperators(ksp, a, a));
  give_types(ksp, KSPPREONLY, is_small(a) ? PCREDUNDANT : PCGAMG);
  return ksp;
}

/// Makes GAMG's levels, and returns whether the last is small.
bool coarsen(KSP ksp, PetscReal threshold) {
  PC gamg = preconditioner_of(ksp);
  if (!is_given(ksp, "-pc_gamg_threshold")) must(PCGAMGSetThreshold(gamg, &threshold, 1));
  if (!is_given(ksp, "-pc_gamg_aggressive_coarsening")) must(PCGAMGSetAggressiveLevels(gamg, 0));
  must(KSPSetUp(ksp));
  KSP last = nullptr;
  Mat a = nullptr;
  must(PCMGGetCoarseSolve(gamg, &last));
  must(KSPGetOperators(last, nullptr, &a));
  return is_small(a);
}

/// GAMG's own smoother would fail on convection, and its last solver on a singular matrix.
void give_solvers(PC gamg, bool is_hermitian) {
  PetscInt levels = 0;
  KSP solver = nullptr;
  must(PCMGGetLevels(gamg, &levels));
  for (PetscInt level = 1; level < levels && !is_hermitian; ++level) {
    must(PCMGGetSmoother(gamg, level, &solver));
    give_types(solver, KSPRICHARDSON, PCBJACOBI);
  }
  must(PCMGGetCoarseSolve(gamg, &solver));
  if (!is_given(solver, "-pc_type")) give_types(solver, KSPPREONLY, PCREDUNDANT);
  replace_null_pivots(solver);
}

}  // namespace

coarse_solver::coarse_solver(PC owner, const detail::coarse_rows& rows) {
  const shared<Mat> a = matrix_of(PetscObjectComm(object(owner)), rows);
  set_near_null(a, rows.modes);
  b_ = vector_for(a);
  x_ = vector_for(a);
  ksp_ = solver_for(owner, a);
  // Some of PETSc's set-ups would raise an error for values that are not finite.
  PetscReal norm = 0;
  must(MatNorm(a, NORM_FROBENIUS, &norm));
  is_finite_ = std::isfinite(norm);
  if (!is_finite_) return;
  replace_null_pivots(ksp_);
  if (has_type(preconditioner_of(ksp_), PCGAMG)) {
    // A threshold keeps aggregates from crossing jumps, but may leave a level with no connections.
    if (!coarsen(ksp_, 0.05F)) {
      ksp_ = solver_for(owner, a);
      coarsen(ksp_, 0);
    }
    give_solvers(preconditioner_of(ksp_), rows.is_hermitian);
  }
  must(KSPSetUp(ksp_));
  must(KSPSetUpOnBlocks(ksp_));
}

bool coarse_solver::has_failed() const {
  PCFailedReason reason = PC_NOERROR;
  must(PCGetFailedReason(preconditioner_of(ksp_), &reason));
  return !is_finite_ || reason != PC_NOERROR;
}

void coarse_solver::operator()(void* b, bool transposed) const {
  PetscInt size = 0;
  const PetscScalar* x = nullptr;
  write(static_cast<const PetscScalar*>(b), b_);
  must((transposed ? KSPSolveTranspose : KSPSolve)(ksp_, b_, x_));
  must(VecGetLocalSize(x_, &size));
  must(VecGetArrayRead(x_, &x));
  std::copy_n(x, size, static_cast<PetscScalar*>(b));
  must(VecRestoreArrayRead(x_, &x));
}

}  // namespace clsolve::petsc
