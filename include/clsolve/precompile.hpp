#pragma once

#include <clsolve/context.hpp>

#include <future>
#include <vector>

namespace clsolve {

/// The kernels of some operations, on one matrix and not a batch.
enum class kernel_set {
  triangular_solve,  ///< With either triangle.
  lu,                ///< `lu_factor` and `lu_solve`.
  cholesky,          ///< `cholesky_factor` and `cholesky_solve`.
  sort_rows,
  sparse_factors,  ///< Making and applying `ilu`, `ic`, `jacobi` and `sparse_triangular_solver`.
  cg,              ///< Each Krylov method comes with the product of a `csr_view`.
  bicgstab,
  gmres,
  solver,  ///< All that a `solver` uses for a sparse matrix, short of dense LU.
  minres,
  amg  ///< For a Hermitian matrix with one unknown to a node.
};

struct precompile_options {
  /// Of the dense matrices.
  layout order = layout::column_major;
  /// Of the CSR arrays.
  element_type index = element_type::int32;
};

namespace detail {
CLSOLVE_API std::future<void> precompile(const context& ctx, element_type scalar,
                                         std::vector<kernel_set> sets,
                                         const precompile_options& options);
}

/// Builds kernels on another thread, so that their first use is quick. The context may be used
/// meanwhile: a call that needs a program which is being built waits for that one.
/// The future's `get()` throws what the building threw, and its destructor waits.
template <class T>
[[nodiscard]] std::future<void> precompile(const context& ctx, std::vector<kernel_set> sets,
                                           const precompile_options& options = {}) {
  return detail::precompile(ctx, detail::element_type_of<T>(), std::move(sets), options);
}

}  // namespace clsolve
