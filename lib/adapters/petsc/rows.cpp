#include "rows.hpp"

#include <clsolve/error.hpp>

#include "guarded.hpp"

namespace clsolve::petsc {

lent_rows::lent_rows(Mat a) : a_(a) {
  PetscBool done = PETSC_FALSE;
  must(MatGetRowIJ(a, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets_, &columns_, &done));
  if (done == PETSC_FALSE)
    throw error(error_code::unsupported, "the matrix does not give its rows");
  must(MatSeqAIJGetArrayRead(a, &values_));
}

lent_rows::~lent_rows() {
  PetscBool done = PETSC_FALSE;
  (void)MatSeqAIJRestoreArrayRead(a_, &values_);
  (void)MatRestoreRowIJ(a_, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets_, &columns_, &done);
}

std::size_t lent_rows::hash_of(std::span<const PetscInt> list) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(list.data()), list.size_bytes()});
}

void require_square_aij(Mat a) {
  MatType type = nullptr;
  PetscInt rows = 0;
  PetscInt cols = 0;
  must(MatGetType(a, &type));
  if (!has_type(a, MATSEQAIJ, MATMPIAIJ))
    throw error(error_code::unsupported, std::string("it needs a matrix of type aij, not ") + type +
                                             ". Use -mat_type aij, or MatConvert()");
  must(MatGetLocalSize(a, &rows, &cols));
  if (rows != cols)
    throw error(error_code::invalid_argument,
                "it needs a square matrix, of which each rank has as many rows as columns");
}

}  // namespace clsolve::petsc
