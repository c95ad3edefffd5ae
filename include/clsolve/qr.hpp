#pragma once

#include <clsolve/dense.hpp>
#include <clsolve/outcome.hpp>

#include <optional>

// Householder QR and least squares. The rules at the top of dense.hpp hold here too.

namespace clsolve {

struct least_squares_options {
  /// A matrix has full rank if its reciprocal condition number is above this, with each column, or
  /// for a wide one each row, scaled to length 1. Otherwise it is the tolerance of `qr_rank`.
  std::optional<double> rank_tolerance = std::nullopt;
};

namespace detail {
struct least_squares_summary {
  std::int64_t rank = 0;
  double reciprocal_condition = 1;
  std::vector<double> residual_norms;
  bool is_shortest = true;
  /// What is not finite, as "column {} of A", with that number. Null if all is.
  const char* fault = nullptr;
  std::int64_t place = 0;
  solve_outcome outcome = solve_outcome::converged;
  double forward_error = 0;
  bool used_qr = true;
};
}  // namespace detail

class [[nodiscard]] least_squares_report {
 public:
  /// The verdict on the worst column: `converged`; `ill_conditioned` if its error may be over 1e-5
  /// in double precision or 1e-2 in single; or `not_finite`, and then X is NaN. A rank below
  /// min(rows, cols) is no fault. Sparse factors may also end in `stagnation`, with a poor X.
  solve_outcome outcome() const noexcept { return summary_.outcome; }
  bool ok() const noexcept { return outcome() == solve_outcome::converged; }
  /// An estimate of that column's largest error over its largest element.
  double forward_error() const noexcept { return summary_.forward_error; }
  /// A sentence for the user, which counts the column or row that is at fault from `base`.
  CLSOLVE_API std::string message(index_base base = index_base::zero) const;
  /// Throws `error_code::ill_conditioned` or `error_code::numerical_failure` unless `ok()`.
  CLSOLVE_API void require_ok() const;

  std::int64_t rank() const noexcept { return summary_.rank; }
  /// The estimate that the options' `rank_tolerance` was held against.
  double reciprocal_condition() const noexcept { return summary_.reciprocal_condition; }
  /// ||b - A x|| for each column of B, with what lies beyond the rank taken to be zero in A.
  const std::vector<double>& residual_norms() const noexcept { return summary_.residual_norms; }
  /// False if the rank is not full and some independent columns are below the rounding of others.
  /// Then X is the shortest only with each unknown weighted by about the length of its column.
  bool is_shortest() const noexcept { return summary_.is_shortest; }
  /// Whether X is from the QR of a dense matrix, and not from sparse factors.
  bool used_qr() const noexcept { return summary_.used_qr; }

  /// Not part of the API.
  explicit least_squares_report(detail::least_squares_summary summary)
      : summary_(std::move(summary)) {}

 private:
  detail::least_squares_summary summary_;
};

namespace detail {
CLSOLVE_API pivot_status qr_factor(executor& exec, const matrix_ref& a, const matrix_ref& all_tau,
                                   const std::optional<matrix_ref>& all_swaps);
CLSOLVE_API void qr_apply(executor& exec, const matrix_ref& qr, const matrix_ref& all_tau,
                          const matrix_ref& c, operation op);
CLSOLVE_API std::int64_t qr_rank(executor& exec, const matrix_ref& qr,
                                 std::optional<double> tolerance);
CLSOLVE_API least_squares_report least_squares(executor& exec, const matrix_ref& a,
                                               const matrix_ref& b, const matrix_ref& x,
                                               const least_squares_options& options);
}  // namespace detail

/// Factors A = Q R, overwriting A with R and, below the diagonal, the vectors of the reflectors
/// whose product is Q. `tau` has min(rows, cols) elements for each matrix and receives their
/// scalars. The status names the first column that is not finite or whose diagonal entry of R is
/// zero. After a zero the factors still hold.
/// LAPACK: geqrf.
template <class T>
pivot_status qr_factor(const context& ctx, const matrix_view<T>& a,
                       const vector_view<detail::value_t<T>>& tau) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  return detail::qr_factor(ctx.executor(), a.ref(), tau.ref(), std::nullopt);
}

/// The same for A P = Q R, where each step takes the column of which most is left. `swaps` is as
/// long as `tau` and receives P: `apply_swaps` on A's transpose gives A P.
/// LAPACK: geqp3.
template <class T>
pivot_status qr_factor_pivoted(const context& ctx, const matrix_view<T>& a,
                               const vector_view<detail::value_t<T>>& tau,
                               const vector_view<std::int32_t>& swaps) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  return detail::qr_factor(ctx.executor(), a.ref(), tau.ref(), swaps.ref());
}

/// From what `qr_factor_pivoted` made of one matrix: how many of R's diagonal entries, from the
/// first on, exceed `tolerance` times the first. By default that is the precision's epsilon times
/// 8 + min(rows, cols) + sqrt(max(rows, cols)). Waits.
template <class T>
std::int64_t qr_rank(const context& ctx, const matrix_view<T>& qr,
                     std::optional<double> tolerance = std::nullopt) {
  return detail::qr_rank(ctx.executor(), qr.ref(), tolerance);
}

/// Overwrites C with Q C, Q^T C or Q^H C. Q is square, with as many rows as A.
/// LAPACK: unmqr or ormqr on the left.
template <class T>
void qr_apply(const context& ctx, const matrix_view<T>& qr,
              const vector_view<const detail::value_t<T>>& tau,
              const matrix_view<detail::value_t<T>>& c, operation op = operation::plain) {
  detail::qr_apply(ctx.executor(), qr.ref(), tau.ref(), c.ref(), op);
}

/// Overwrites C with C Q, C Q^T or C Q^H.
template <class T>
void qr_apply_right(const context& ctx, const matrix_view<T>& qr,
                    const vector_view<const detail::value_t<T>>& tau,
                    const matrix_view<detail::value_t<T>>& c, operation op = operation::plain) {
  if (op == operation::transposed) return clsolve::qr_apply(ctx, qr, tau, c.transposed());
  clsolve::qr_apply(ctx, qr, tau, c.adjoint(),
                    op == operation::plain ? operation::adjoint : operation::plain);
}

/// For each column of B, writes to X the shortest x that minimises ||b - A x||. A is one matrix, of
/// any shape and rank. A and B are not changed. Waits.
/// LAPACK: gels, or gelsy if the rank is not full.
template <class T>
least_squares_report least_squares(const context& ctx, const matrix_view<T>& a,
                                   const matrix_view<detail::value_t<T>>& b,
                                   const matrix_view<detail::value_t<T>>& x,
                                   const least_squares_options& options = {}) {
  static_assert(!std::is_const_v<T>, "the matrix is read-only");
  return detail::least_squares(ctx.executor(), a.ref(), b.ref(), x.ref(), options);
}

}  // namespace clsolve
