#pragma once

#include <petscmat.h>

#include <span>

namespace clsolve::petsc {

/// The arrays of a sequential `aij` matrix, for as long as this lives.
class lent_rows {
 public:
  explicit lent_rows(Mat a);
  lent_rows(const lent_rows&) = delete;
  lent_rows& operator=(const lent_rows&) = delete;
  ~lent_rows();

  std::int64_t size() const { return rows_; }
  std::span<const PetscInt> offsets() const { return {offsets_, offsets_ + rows_ + 1}; }
  std::span<const PetscInt> columns() const { return {columns_, columns_ + offsets_[rows_]}; }
  std::span<const PetscScalar> values() const { return {values_, values_ + offsets_[rows_]}; }
  /// PETSc's own record misses some changes of pattern, such as a transposition in place.
  std::size_t hash_of_pattern() const { return 31 * hash_of(offsets()) + hash_of(columns()); }

  static std::size_t hash_of(std::span<const PetscInt> list);

 private:
  Mat a_;
  PetscInt rows_ = 0;
  const PetscInt* offsets_ = nullptr;
  const PetscInt* columns_ = nullptr;
  const PetscScalar* values_ = nullptr;
};

/// Throws unless the matrix is of type `aij`, and each rank has the columns of its own rows.
void require_square_aij(Mat a);

}  // namespace clsolve::petsc
