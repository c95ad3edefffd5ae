#pragma once

#include <clsolve/buffer.hpp>
#include <clsolve/pivot_status.hpp>

namespace clsolve {
namespace detail {
CLSOLVE_API pivot_status tridiagonal_solve(executor& exec, const matrix_ref& lower,
                                           const matrix_ref& diagonal, const matrix_ref& upper,
                                           const matrix_ref& b);
}

/// Overwrites B with the solution of A X = B for a tridiagonal A, with partial pivoting. A's three
/// diagonals are vectors, or batches of single columns, and are left as they are. `lower` and
/// `upper` have one element fewer than `diagonal`. The rules at the top of dense.hpp hold here too.
/// The status has an entry for each member of B. It names a row whose pivot is zero, or one at or
/// just after an entry that is not finite; that member's X is then void. As in LU, a pivot
/// that rounding has left tiny in place of zero is not reported.
/// LAPACK: gtsv.
template <class Operand, class T = detail::scalar_of<Operand>>
pivot_status tridiagonal_solve(const context& ctx, const Operand& lower,
                               const matrix_view<const detail::value_t<T>>& diagonal,
                               const matrix_view<const detail::value_t<T>>& upper,
                               const matrix_view<detail::value_t<T>>& b) {
  return detail::tridiagonal_solve(ctx.executor(), matrix_view<const T>(lower).ref(),
                                   diagonal.ref(), upper.ref(), b.ref());
}

}  // namespace clsolve
