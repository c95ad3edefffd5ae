// The direct solver as a `MatSolverType`: a factored matrix, as PETSc sees it.

#include <clsolve/petsc.h>
#include <clsolve/error.hpp>

#include "complete_factors.hpp"
#include "guarded.hpp"
#include "options.hpp"
#include "rank_device.hpp"
#include "rows.hpp"
#include "types.hpp"

#include <petsc/private/matimpl.h>

#include <array>

namespace clsolve::petsc {
namespace {

complete_factors* factors_of(Mat f) { return static_cast<complete_factors*>(f->data); }

host_matrix<PetscScalar> copy_of(const lent_rows& a, bool only_upper) {
  if (a.values().size() > std::numeric_limits<std::int32_t>::max() / 2)
    throw error(error_code::unsupported, "the matrix has too many entries");
  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> columns;
  std::vector<PetscScalar> values;
  for (PetscInt i = 0; i < a.size(); ++i) {
    for (PetscInt e = a.offsets().begin()[i]; e < a.offsets().begin()[i + 1]; ++e) {
      if (only_upper && a.columns().begin()[e] < i) continue;
      columns.push_back(static_cast<std::int32_t>(a.columns().begin()[e]));
      values.push_back(a.values().begin()[e]);
    }
    starts.push_back(static_cast<std::int32_t>(columns.size()));
  }
  return host_matrix<PetscScalar>::csr(a.size(), a.size(), std::move(starts), std::move(columns),
                                       std::move(values));
}

/// PETSc's Cholesky factorizations read only the upper triangle.
PetscErrorCode read_rows(Mat a, bool only_upper, host_matrix<PetscScalar>& read) {
  Mat aij = nullptr;
  PetscBool is_aij = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(PetscObjectBaseTypeCompare(object(a), MATSEQAIJ, &is_aij));
  if (is_aij == PETSC_FALSE) PetscCall(MatConvert(a, MATSEQAIJ, MAT_INITIAL_MATRIX, &aij));
  const PetscErrorCode code =
      guarded([&] { read = copy_of(lent_rows(aij != nullptr ? aij : a), only_upper); });
  PetscCall(MatDestroy(&aij));
  PetscFunctionReturn(code);
}

/// As with PETSc's own factors, a failure is an error only if the caller has asked for that.
PetscErrorCode note_failure(Mat f, MatFactorError kind, const std::string& why,
                            PetscBool is_error) {
  PetscFunctionBegin;
  f->factorerrortype = kind;
  PetscCall(PetscInfo(f, "%s\n", why.c_str()));
  PetscCheck(!is_error, PETSC_COMM_SELF, PETSC_ERR_MAT_LU_ZRPVT, "clsolve: %s", why.c_str());
  PetscFunctionReturn(0);
}

PetscErrorCode factor_numbers(Mat f, Mat a, const MatFactorInfo* /*unused*/) {
  host_matrix<PetscScalar> read;
  std::string why;
  MatFactorError kind = MAT_FACTOR_NUMERIC_ZEROPIVOT;
  PetscFunctionBegin;
  PetscCall(read_rows(a, f->factortype == MAT_FACTOR_CHOLESKY, read));
  PetscCall(guarded([&] {
    try {
      why = factors_of(f)->factor(read);
    } catch (const error& e) {
      // The second is for a value that is not finite.
      if (e.code() != error_code::out_of_memory && e.code() != error_code::invalid_argument) throw;
      kind = e.code() == error_code::out_of_memory ? MAT_FACTOR_OUTMEMORY : MAT_FACTOR_OTHER;
      why = e.what();
    }
  }));
  f->factorerrortype = MAT_FACTOR_NOERROR;
  f->erroriffailure = a->erroriffailure;
  f->assembled = f->preallocated = PETSC_TRUE;
  PetscFunctionReturn(why.empty() ? 0 : note_failure(f, kind, why, a->erroriffailure));
}

/// A solution that cannot be refined is replaced by infinities, which the next norm finds.
PetscErrorCode solve_columns(Mat f, const PetscScalar* b, PetscScalar* x, PetscInt columns,
                             bool transposed) {
  std::string why;
  PetscFunctionBegin;
  PetscCall(guarded([&] { why = factors_of(f)->solve(b, x, columns, transposed); }));
  if (why.empty()) PetscFunctionReturn(0);
  std::fill_n(x, std::int64_t{f->rmap->n} * columns, std::numeric_limits<PetscReal>::infinity());
  PetscFunctionReturn(note_failure(f, MAT_FACTOR_NOERROR, why, f->erroriffailure));
}

template <bool Transposed>
PetscErrorCode solve_vector(Mat f, Vec b, Vec x) {
  const PetscScalar* from = nullptr;
  PetscScalar* to = nullptr;
  PetscFunctionBegin;
  PetscCall(VecGetArrayRead(b, &from));
  PetscCall(VecGetArrayWrite(x, &to));
  const PetscErrorCode code = solve_columns(f, from, to, 1, Transposed);
  PetscCall(VecRestoreArrayWrite(x, &to));
  PetscCall(VecRestoreArrayRead(b, &from));
  PetscFunctionReturn(code);
}

/// It works on a copy, which has no gaps between its columns.
PetscErrorCode solve_matrix(Mat f, Mat b, Mat x) {
  Mat packed = nullptr;
  PetscScalar* values = nullptr;
  PetscFunctionBegin;
  PetscCall(MatCreateSeqDense(PETSC_COMM_SELF, b->rmap->n, b->cmap->N, nullptr, &packed));
  PetscCall(MatCopy(b, packed, SAME_NONZERO_PATTERN));
  PetscCall(MatDenseGetArray(packed, &values));
  const PetscErrorCode code = solve_columns(f, values, values, b->cmap->N, false);
  PetscCall(MatDenseRestoreArray(packed, &values));
  PetscCall(MatCopy(packed, x, SAME_NONZERO_PATTERN));
  PetscCall(MatDestroy(&packed));
  PetscFunctionReturn(code);
}

PetscErrorCode get_inertia(Mat f, PetscInt* negative, PetscInt* zero, PetscInt* positive) {
  return guarded([&] {
    const inertia_report found = factors_of(f)->factors().inertia();
    if (negative != nullptr) *negative = static_cast<PetscInt>(found.negative());
    if (zero != nullptr) *zero = static_cast<PetscInt>(found.zero());
    if (positive != nullptr) *positive = static_cast<PetscInt>(found.positive());
  });
}

/// The analysis needs the values, so it waits for them.
PetscErrorCode prepare(Mat f, Mat a) {
  given_options given;
  PetscBool is_known = PETSC_FALSE;
  PetscBool is_hermitian = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(read_options(object(f), "-mat_clsolve_", given));
  PetscCall(MatIsHermitianKnown(a, &is_known, &is_hermitian));
  direct_options options{
      .kind = f->factortype == MAT_FACTOR_LU ? factorization::lu : factorization::ldl,
      .mirror = is_known == PETSC_TRUE && is_hermitian == PETSC_TRUE ? mirroring::hermitian
                                                                     : mirroring::symmetric};
  PetscCall(guarded([&] {
    const named_options chosen = options_from(given);
    options.ordering = chosen.solver.ordering;
    options.single_precision = chosen.solver.single_precision.value_or(false);
    options.memory_limit = chosen.solver.memory_limit;
    delete static_cast<complete_factors*>(
        std::exchange(f->data, new complete_factors(context_for(chosen), options)));
  }));
  f->ops->lufactornumeric = f->ops->choleskyfactornumeric = factor_numbers;
  f->ops->solve = solve_vector<false>;
  f->ops->solvetranspose = solve_vector<true>;
  f->ops->matsolve = solve_matrix;
  f->ops->getinertia = get_inertia;
  PetscFunctionReturn(0);
}

PetscErrorCode view_factors(Mat f, PetscViewer viewer) {
  const complete_factors* own = factors_of(f);
  PetscBool is_ascii = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare(object(viewer), PETSCVIEWERASCII, &is_ascii));
  if (is_ascii == PETSC_FALSE || own == nullptr) PetscFunctionReturn(0);
  PetscFunctionReturn(PetscViewerASCIIPrintf(viewer, "analyses: %d, device: %s\n", own->analyses(),
                                             own->device_context().device().name().c_str()));
}

PetscErrorCode get_info(Mat f, MatInfoType /*unused*/, MatInfo* info) {
  *info = {};
  info->block_size = 1;
  if (factors_of(f) != nullptr)
    info->nz_used = info->nz_allocated = static_cast<PetscLogDouble>(factors_of(f)->entries());
  return 0;
}

PetscErrorCode get_solver_type(Mat /*f*/, MatSolverType* type) {
  *type = MATSOLVERCLSOLVE;
  return 0;
}

PetscErrorCode destroy_factors(Mat f) {
  delete static_cast<complete_factors*>(std::exchange(f->data, nullptr));
  return PetscObjectComposeFunction(object(f), "MatFactorGetSolverType_C", nullptr);
}

PetscErrorCode get_factor(Mat a, MatFactorType type, Mat* made) {
  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm(object(a)), made));
  Mat f = *made;
  PetscCall(MatSetSizes(f, a->rmap->n, a->cmap->n, a->rmap->N, a->cmap->N));
  PetscCall(PetscStrallocpy(MATSOLVERCLSOLVE, &object(f)->type_name));
  PetscCall(MatSetUp(f));
  f->ops->lufactorsymbolic = [](Mat self, Mat of, IS, IS, const MatFactorInfo*) {
    return prepare(self, of);
  };
  f->ops->choleskyfactorsymbolic = [](Mat self, Mat of, IS, const MatFactorInfo*) {
    return prepare(self, of);
  };
  f->ops->view = view_factors;
  f->ops->getinfo = get_info;
  f->ops->destroy = destroy_factors;
  f->factortype = type;
  f->trivialsymbolic = PETSC_TRUE;
  PetscCall(PetscFree(f->solvertype));
  PetscCall(PetscStrallocpy(MATSOLVERCLSOLVE, &f->solvertype));
  PetscCall(PetscObjectComposeFunction(object(f), "MatFactorGetSolverType_C", get_solver_type));
  PetscFunctionReturn(0);
}

}  // namespace

PetscErrorCode register_solver_type() {
  PetscFunctionBegin;
  // The first type that is registered for a matrix is its default, which must stay PETSc's own.
  PetscCall(MatInitializePackage());
  for (const char* type : {MATSEQAIJ, MATSEQBAIJ})
    PetscCall(MatSolverTypeRegister(MATSOLVERCLSOLVE, type, MAT_FACTOR_LU, get_factor));
  for (const char* type : {MATSEQAIJ, MATSEQBAIJ, MATSEQSBAIJ})
    PetscCall(MatSolverTypeRegister(MATSOLVERCLSOLVE, type, MAT_FACTOR_CHOLESKY, get_factor));
  PetscFunctionReturn(0);
}

}  // namespace clsolve::petsc
