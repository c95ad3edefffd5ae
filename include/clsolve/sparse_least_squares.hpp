#pragma once

#include <clsolve/direct.hpp>
#include <clsolve/host_matrix.hpp>
#include <clsolve/qr.hpp>

// Least squares for a sparse matrix. docs/least-squares.md describes the method.

namespace clsolve {

struct sparse_least_squares_options {
  /// As in `least_squares_options`.
  std::optional<double> rank_tolerance = std::nullopt;
  /// Where sparse factors cannot show that x is accurate, A is made dense for QR if its rows times
  /// its columns are at most this. It also bounds the entries of a basis of over 256 null vectors.
  std::int64_t dense_limit = std::int64_t{1} << 26;
  /// The bytes of device memory that the factors may use. By default, all that the device has.
  std::optional<std::int64_t> memory_limit = std::nullopt;
  /// As in `direct_options`, for each sparse factorization. Null vectors count as part of that.
  std::function<bool(direct_phase, double)> progress = nullptr;
};

namespace detail {
CLSOLVE_API least_squares_report sparse_least_squares(executor& exec, const any_host_matrix& a,
                                                      const matrix_ref& b, const matrix_ref& x,
                                                      const sparse_least_squares_options& options);
CLSOLVE_API least_squares_report sparse_least_squares(executor& exec, const csr_ref& a,
                                                      const matrix_ref& b, const matrix_ref& x,
                                                      const sparse_least_squares_options& options);
}  // namespace detail

/// As `least_squares`, by a sparse factorization of the augmented system. The report says if it
/// went on to QR, as it does at once for a dense `host_matrix`. Throws `error_code::out_of_memory`
/// if neither fits. X is then as it was, as it is after a cancellation. Waits.
template <class T>
least_squares_report sparse_least_squares(const context& ctx, host_matrix<T> a,
                                          const matrix_view<const detail::value_t<T>>& b,
                                          const matrix_view<detail::value_t<T>>& x,
                                          const sparse_least_squares_options& options = {}) {
  return detail::sparse_least_squares(ctx.executor(), detail::any_host_matrix(std::move(a)),
                                      b.ref(), x.ref(), options);
}

/// A is read back to the host. Its rows may be unsorted and hold duplicates.
template <class T>
least_squares_report sparse_least_squares(const context& ctx, const csr_view<T>& a,
                                          const matrix_view<const detail::value_t<T>>& b,
                                          const matrix_view<detail::value_t<T>>& x,
                                          const sparse_least_squares_options& options = {}) {
  return detail::sparse_least_squares(ctx.executor(), a.ref(), b.ref(), x.ref(), options);
}

}  // namespace clsolve
