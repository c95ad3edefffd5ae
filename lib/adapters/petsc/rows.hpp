#pragma once

#include "block_factors.hpp"
#include "guarded.hpp"

#include <petscmat.h>

namespace clsolve::petsc {

/// Lends the arrays of a sequential `aij` matrix to `work`, which may throw.
template <class Work>
PetscErrorCode with_rows(Mat a, const Work& work) {
  PetscInt rows = 0;
  const PetscInt* offsets = nullptr;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;
  PetscBool done = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(a, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "clsolve cannot get the matrix's rows");
  PetscCall(MatSeqAIJGetArrayRead(a, &values));
  const auto entries = static_cast<std::size_t>(offsets[rows]);
  const PetscErrorCode code = guarded([&] {
    work(block_arrays{
        {offsets, static_cast<std::size_t>(rows) + 1}, {columns, entries}, {values, entries}});
  });
  PetscCall(MatSeqAIJRestoreArrayRead(a, &values));
  PetscCall(MatRestoreRowIJ(a, 0, PETSC_FALSE, PETSC_FALSE, &rows, &offsets, &columns, &done));
  PetscFunctionReturn(code);
}

}  // namespace clsolve::petsc
