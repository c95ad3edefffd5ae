#pragma once

#include <clsolve/context.hpp>
#include <clsolve/views.hpp>

// Norms and condition estimates of one matrix, not a batch. All of these wait for the device.

namespace clsolve {
namespace detail {
CLSOLVE_API double one_norm(executor& exec, const matrix_ref& a);
CLSOLVE_API double hermitian_one_norm(executor& exec, const matrix_ref& a, triangle part);
CLSOLVE_API double lu_reciprocal_condition(executor& exec, const matrix_ref& lu, double norm);
CLSOLVE_API double cholesky_reciprocal_condition(executor& exec, const matrix_ref& factor,
                                                 triangle part, double norm);
}  // namespace detail

/// The largest sum of moduli in a column. For the infinity norm, pass the transpose.
/// LAPACK: lange.
template <class T>
double one_norm(const context& ctx, const matrix_view<T>& a) {
  return detail::one_norm(ctx.executor(), a.ref());
}

/// The 1-norm of the Hermitian matrix of which `a` is one triangle.
/// LAPACK: lanhe or lansy.
template <class T>
double hermitian_one_norm(const context& ctx, const triangular_view<T>& a) {
  return detail::hermitian_one_norm(ctx.executor(), a.matrix().ref(), a.part());
}

/// Estimates 1 / (||A|| ||A^-1||) in the 1-norm, from what `lu_factor` made of A and the `one_norm`
/// that A had before. Up to rounding it is never too small, and seldom 3 times too large. It is 0
/// if A is singular. Below the precision's epsilon, a solution may have no correct digit.
/// LAPACK: gecon.
template <class T>
double lu_reciprocal_condition(const context& ctx, const matrix_view<T>& lu, double norm) {
  return detail::lu_reciprocal_condition(ctx.executor(), lu.ref(), norm);
}

/// The same from what `cholesky_factor` made of A, and A's `hermitian_one_norm`.
/// LAPACK: pocon.
template <class T>
double cholesky_reciprocal_condition(const context& ctx, const triangular_view<T>& factor,
                                     double norm) {
  return detail::cholesky_reciprocal_condition(ctx.executor(), factor.matrix().ref(), factor.part(),
                                               norm);
}

}  // namespace clsolve
