#pragma once

#include <clsolve/detail/ranks.hpp>
#include <clsolve/krylov.hpp>

// Not part of the API. These are operators whose rows are shared out among ranks, for the PETSc
// plug-in. Each has the size of its rank's part, and every use of one is collective.

namespace clsolve {

struct preconditioner_options;

namespace detail {

/// Compressed rows on the host, whose columns rise.
struct host_rows {
  const std::int32_t* offsets = nullptr;
  const std::int32_t* columns = nullptr;
  const void* values = nullptr;
};

/// A rank's rows of a square matrix.
struct split_rows {
  element_type type = element_type::float64;
  std::int64_t rows = 0;
  /// The entries in this rank's own columns, and those in the columns of `ghosts`.
  host_rows own;
  host_rows others;
  /// They rise, by rank and then by index.
  std::vector<remote_index> ghosts;
  /// The consecutive unknowns of a node. By default it is found from the pattern.
  std::optional<int> block_size = std::nullopt;
};

CLSOLVE_API operator_ref distributed_matrix(executor& exec, const rank_group& ranks,
                                            const split_rows& rows);
/// Gives such a matrix the values of rows that have its pattern.
CLSOLVE_API void write_values(const operator_ref& a, const split_rows& rows);
/// As its multigrid's `refresh` and `refactor` take them.
CLSOLVE_API matrix_ref values_of(const operator_ref& a);

/// One multigrid over all the ranks of such a matrix, which are several. The hints are for this
/// rank's rows. One that will only be refactored takes less memory.
CLSOLVE_API operator_ref make_distributed_amg(const operator_ref& a,
                                              const preconditioner_options& options,
                                              bool may_refresh);
/// Whether a preconditioner has found its matrix to be Hermitian.
CLSOLVE_API bool is_hermitian(const operator_ref& m);

/// `krylov_solve` for a matrix with these null vectors, which are orthogonal columns.
CLSOLVE_API solve_report krylov_solve_beside(const std::optional<host_matrix<double>>& null_vectors,
                                             krylov_method method, const context& ctx,
                                             const operator_ref& a, const operator_ref& m,
                                             const matrix_ref& b, const matrix_ref& x,
                                             const krylov_options& options);

}  // namespace detail
}  // namespace clsolve
