#pragma once

#include <clsolve/buffer.hpp>
#include <clsolve/pivot_status.hpp>
#include <clsolve/views.hpp>

// Dense operations. All of them only enqueue work. They throw `error` if extents do not match, a
// view does not fit its buffer or belongs to another OpenCL context, or an output overlaps itself.
// An output may share a buffer with an input, but not an element.
//
// Any matrix may be a batch. An input then has as many members as the output, or is one matrix that
// they share. A vector of swaps or pivots holds those of each member in turn. In copies,
// solves, factorizations and `check_diagonal` the members may differ in size: see `shape_table`.

namespace clsolve {

/// Which system the factors of A solve.
enum class operation {
  plain,       ///< A X = B
  transposed,  ///< A^T X = B
  adjoint      ///< A^H X = B
};

namespace detail {
CLSOLVE_API void copy(executor& exec, const matrix_ref& from, const matrix_ref& to);
CLSOLVE_API void copy(executor& exec, const matrix_ref& from, triangle part, const matrix_ref& to);
CLSOLVE_API void triangular_solve(executor& exec, const matrix_ref& a, triangle part,
                                  const matrix_ref& b);
CLSOLVE_API pivot_status check_diagonal(executor& exec, const matrix_ref& a, triangle part);
CLSOLVE_API void find_pivot(executor& exec, const matrix_ref& a, std::int64_t col,
                            std::int64_t first_row, std::int64_t end_row, const matrix_ref& pivot);
CLSOLVE_API void swap_rows(executor& exec, const matrix_ref& a, std::int64_t row,
                           std::int64_t other_row);
CLSOLVE_API void apply_swaps(executor& exec, const matrix_ref& a, const matrix_ref& swaps,
                             bool undo);
enum class pivoting { partial, tournament };
CLSOLVE_API pivot_status lu_factor(executor& exec, const matrix_ref& a, const matrix_ref& swaps,
                                   pivoting rule = pivoting::partial);
CLSOLVE_API void lu_solve(executor& exec, const matrix_ref& lu, const matrix_ref& swaps,
                          const matrix_ref& b, operation op);
CLSOLVE_API pivot_status lu_factor_solve(executor& exec, const matrix_ref& a, const matrix_ref& b);
CLSOLVE_API pivot_status cholesky_factor(executor& exec, const matrix_ref& a, triangle part);
CLSOLVE_API void cholesky_solve(executor& exec, const matrix_ref& factor, triangle part,
                                const matrix_ref& b);
}  // namespace detail

/// Copies `from` to `to`, whatever their layouts.
/// LAPACK: lacpy.
template <class T>
void copy(const context& ctx, const matrix_view<T>& from,
          const matrix_view<detail::value_t<T>>& to) {
  detail::copy(ctx.executor(), from.ref(), to.ref());
}
template <class T>
void copy(const context& ctx, const vector_view<T>& from,
          const matrix_view<detail::value_t<T>>& to) {
  detail::copy(ctx.executor(), from.ref(), to.ref());
}
template <class T>
void copy(const context& ctx, const buffer<T>& from, const matrix_view<detail::value_t<T>>& to) {
  clsolve::copy(ctx, from.view(), to);
}

/// Writes a triangle out in full, with zeros in the other and ones on a unit diagonal.
/// It need not be square.
/// LAPACK: lacpy and laset.
template <class T>
void copy(const context& ctx, const triangular_view<T>& from,
          const matrix_view<detail::value_t<T>>& to) {
  detail::copy(ctx.executor(), from.matrix().ref(), from.part(), to.ref());
}

/// Overwrites B with the solution of A X = B. A zero on the diagonal gives infinities or NaN;
/// `check_diagonal` finds it.
/// BLAS: trsm on the left, or trsv.
template <class T>
void triangular_solve(const context& ctx, const triangular_view<T>& a,
                      const matrix_view<detail::value_t<T>>& b) {
  detail::triangular_solve(ctx.executor(), a.matrix().ref(), a.part(), b.ref());
}

/// Overwrites B with the solution of X A = B.
/// BLAS: trsm on the right.
template <class T>
void triangular_solve_right(const context& ctx, const triangular_view<T>& a,
                            const matrix_view<detail::value_t<T>>& b) {
  clsolve::triangular_solve(ctx, a.transposed(), b.transposed());
}

/// Finds the first diagonal entry that is zero or not finite. A unit diagonal has none.
/// LAPACK: the check in trtrs.
template <class T>
pivot_status check_diagonal(const context& ctx, const triangular_view<T>& a) {
  return detail::check_diagonal(ctx.executor(), a.matrix().ref(), a.part());
}

/// Writes to `pivot`, which has one element for each matrix, the row in [`first_row`, `end_row`)
/// whose entry in column `col` has the largest |re| + |im|, or -1 if the range is empty. NaN counts
/// as infinite, and ties go to the lowest row.
/// BLAS: iamax.
template <class T>
void find_pivot(const context& ctx, const matrix_view<T>& a, std::int64_t col,
                std::int64_t first_row, std::int64_t end_row,
                const vector_view<std::int32_t>& pivot) {
  detail::find_pivot(ctx.executor(), a.ref(), col, first_row, end_row, pivot.ref());
}

/// BLAS: swap.
template <class T>
void swap_rows(const context& ctx, const matrix_view<T>& a, std::int64_t row,
               std::int64_t other_row) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  detail::swap_rows(ctx.executor(), a.ref(), row, other_row);
}

/// Swaps row `k` with row `swaps[k]` for k = 0, 1, ... A swap with a row that `a` lacks is skipped.
/// For a batch, `swaps` is divided evenly among the members; it is never shared.
/// LAPACK: laswp, with rows counted from 0.
template <class T>
void apply_swaps(const context& ctx, const matrix_view<T>& a,
                 const vector_view<const std::int32_t>& swaps) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  detail::apply_swaps(ctx.executor(), a.ref(), swaps.ref(), false);
}

/// Makes the swaps of `apply_swaps` in the opposite order, which undoes them.
/// LAPACK: laswp with incx = -1.
template <class T>
void undo_swaps(const context& ctx, const matrix_view<T>& a,
                const vector_view<const std::int32_t>& swaps) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  detail::apply_swaps(ctx.executor(), a.ref(), swaps.ref(), true);
}

/// Factors P A = L U with partial pivoting, overwriting A with U and, below the diagonal, the unit
/// triangle L. `swaps` has min(rows, cols) elements for each matrix and receives P, in the form of
/// `apply_swaps`. A singular matrix is factored to the end, and the status names its first zero
/// pivot.
/// LAPACK: getrf.
template <class T>
pivot_status lu_factor(const context& ctx, const matrix_view<T>& a,
                       const vector_view<std::int32_t>& swaps) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  return detail::lu_factor(ctx.executor(), a.ref(), swaps.ref());
}

/// The same, but where a GPU would take a launch for each column of a very tall panel, a tournament
/// chooses its pivots. Entries of L may then pass 1, and the factors are void after a zero pivot.
template <class T>
pivot_status lu_factor_tournament(const context& ctx, const matrix_view<T>& a,
                                  const vector_view<std::int32_t>& swaps) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  return detail::lu_factor(ctx.executor(), a.ref(), swaps.ref(), detail::pivoting::tournament);
}

/// Overwrites B with the solution of the system `op`, from what `lu_factor` made of a square A.
/// LAPACK: getrs.
template <class T>
void lu_solve(const context& ctx, const matrix_view<T>& lu,
              const vector_view<const std::int32_t>& swaps,
              const matrix_view<detail::value_t<T>>& b, operation op = operation::plain) {
  detail::lu_solve(ctx.executor(), lu.ref(), swaps.ref(), b.ref(), op);
}

/// Overwrites B with the solution of A X = B, as `lu_factor` and `lu_solve` would, but keeps A and
/// no factors. It reads a batch of small members once. B has a member for each of A's.
/// LAPACK: gesv.
template <class T>
pivot_status lu_factor_solve(const context& ctx, const matrix_view<T>& a,
                             const matrix_view<detail::value_t<T>>& b) {
  return detail::lu_factor_solve(ctx.executor(), a.ref(), b.ref());
}

/// Factors a Hermitian positive definite matrix, of which `a` is one triangle, in place: the lower
/// becomes L with A = L L^H, or the upper becomes U with A = U^H U. The diagonal's imaginary parts
/// are ignored. The status names the first row that is not positive; the factor is void from there.
/// LAPACK: potrf.
template <class T>
pivot_status cholesky_factor(const context& ctx, const triangular_view<T>& a) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  return detail::cholesky_factor(ctx.executor(), a.matrix().ref(), a.part());
}

/// Overwrites B with the solution of A X = B, from what `cholesky_factor` made of A.
/// LAPACK: potrs.
template <class T>
void cholesky_solve(const context& ctx, const triangular_view<T>& factor,
                    const matrix_view<detail::value_t<T>>& b) {
  detail::cholesky_solve(ctx.executor(), factor.matrix().ref(), factor.part(), b.ref());
}

}  // namespace clsolve
