#pragma once

#include <clsolve/context.hpp>

#include <future>
#include <string>
#include <vector>

namespace clsolve {

/// The kernels of some operations. The dense ones are for one matrix, apart from `batches`.
enum class kernel_set {
  triangular_solve,  ///< With either triangle.
  lu,                ///< `lu_factor` and `lu_solve`.
  cholesky,          ///< `cholesky_factor` and `cholesky_solve`.
  sort_rows,
  sparse_factors,  ///< Making and applying `ilu`, `ic`, `jacobi` and `sparse_triangular_solver`.
  cg,              ///< Each Krylov method comes with the product of a `csr_view`.
  bicgstab,
  gmres,
  solver,  ///< What a `solver` uses for a sparse matrix by default, short of dense LU.
  minres,
  amg,
  products,       ///< Those of blas.hpp, and of sparse matrices.
  ldl,            ///< `ldl_factor` and `ldl_solve`.
  least_squares,  ///< QR, and dense `least_squares`.
  tridiagonal,    ///< `tridiagonal_solve`.
  dense_solve,    ///< With `mixed_solve`, inverses, determinants, norms and condition numbers.
  batches,        ///< What the dense sets lack for a batch.
  direct,         ///< `direct_factors`, with the inverse's entries and Schur complements.
  blocks,         ///< Products and factors of a `bsr_view`, with blocks of every size.
  sparse_batch,
  all  ///< Every kernel of this type, and of the type in single precision that it may call on.
};

/// The sets' names, in the order of the enumeration.
CLSOLVE_API std::vector<std::string> kernel_set_names();

struct precompile_options {
  /// The programs for dense matrices of this layout come first.
  layout order = layout::column_major;
  /// Of the CSR arrays. The programs for `int32` are built too.
  element_type index = element_type::int32;
  /// Told on the building thread how many steps are done, and of how many. It ends the work by
  /// returning false.
  std::function<bool(std::int64_t done, std::int64_t count)> progress = nullptr;
  /// Whether a `cache_folder` that cannot be written is an error, and not only logged.
  bool must_save = false;
};

namespace detail {
CLSOLVE_API std::future<void> precompile(const context& ctx, element_type scalar,
                                         std::vector<kernel_set> sets,
                                         const precompile_options& options);
}

/// Builds kernels on other threads, so that their first use is quick, and saves them in the
/// context's `cache_folder`. The context may be used meanwhile: a call that needs a program which
/// is being built waits for that one.
/// The future's `get()` throws what the building threw, and its destructor waits.
template <class T>
[[nodiscard]] std::future<void> precompile(const context& ctx, std::vector<kernel_set> sets,
                                           const precompile_options& options = {}) {
  return detail::precompile(ctx, detail::element_type_of<T>(), std::move(sets), options);
}

}  // namespace clsolve
