#include "hints.hpp"

#include "guarded.hpp"

#include <algorithm>

namespace clsolve::petsc {

hint columns_of(MatNullSpace space, Mat a) {
  if (space == nullptr) return std::nullopt;
  PetscBool has_constant = PETSC_FALSE;
  PetscInt rows = 0;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  must(MatGetLocalSize(a, &rows, nullptr));
  must(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  const std::int64_t cols = count + (has_constant == PETSC_TRUE ? 1 : 0);
  if (cols == 0) return std::nullopt;
  std::vector<double> values(static_cast<std::size_t>(rows * cols), 1);
  for (std::int64_t j = 0; j < count; ++j) {
    const PetscScalar* from = nullptr;
    must(VecGetArrayRead(vectors[j], &from));
    std::transform(from, from + rows, values.begin() + j * rows,
                   [](PetscScalar value) { return PetscRealPart(value); });
    must(VecRestoreArrayRead(vectors[j], &from));
  }
  return host_matrix<double>::dense(rows, cols, std::move(values));
}

PetscErrorCode read_coordinates(PetscInt dimensions, PetscInt nodes, const PetscReal* given,
                                hint& coordinates) {
  if (dimensions < 2) return 0;
  return guarded([&] {
    std::vector<double> columns;
    for (std::int64_t d = 0; d < dimensions; ++d)
      for (std::int64_t i = 0; i < nodes; ++i) columns.push_back(given[i * dimensions + d]);
    coordinates = host_matrix<double>::dense(nodes, dimensions, std::move(columns));
  });
}

PetscErrorCode read_gradient(Mat g, hint& gradient) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscInt vertices = 0;
  std::vector<triplet<double>> entries;
  PetscFunctionBegin;
  PetscCall(MatGetOwnershipRange(g, &first, &end));
  PetscCall(MatGetSize(g, nullptr, &vertices));
  for (PetscInt i = first; i < end; ++i) {
    PetscInt count = 0;
    const PetscInt* columns = nullptr;
    const PetscScalar* values = nullptr;
    PetscCall(MatGetRow(g, i, &count, &columns, &values));
    const PetscErrorCode code = guarded([&] {
      for (PetscInt k = 0; k < count; ++k)
        entries.push_back({static_cast<std::int32_t>(i - first),
                           static_cast<std::int32_t>(columns[k]), PetscRealPart(values[k])});
    });
    PetscCall(MatRestoreRow(g, i, &count, &columns, &values));
    PetscCall(code);
  }
  PetscFunctionReturn(
      guarded([&] { gradient = host_matrix<double>::sparse(end - first, vertices, entries); }));
}

}  // namespace clsolve::petsc
