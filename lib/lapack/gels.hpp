#pragma once

#include <clsolve/qr.hpp>

#include "blas/copy.hpp"

namespace clsolve::detail {

/// A matrix with no gaps that does not stay in the workspace afterwards.
struct passing_matrix {
  passing_matrix(executor& exec, element_type type, extent rows, extent cols)
      : array(exec, type, rows * cols), ref{array.ref().memory, type, rows, cols, 1, rows} {}
  /// A copy of `a`.
  passing_matrix(executor& exec, const matrix_ref& a, bool by_rows = false)
      : passing_matrix(exec, a.type, by_rows ? a.cols : a.rows, by_rows ? a.rows : a.cols) {
    if (by_rows) ref = ref.transposed();
    lacpy(exec, a, ref);
  }

  device_array array;
  matrix_ref ref;
};

/// Least squares by Householder QR, for views that have been checked already. The error is a bound
/// from the condition number, and the outcome is not set. A and B are not changed.
least_squares_summary gels(executor& exec, const matrix_ref& a, const matrix_ref& b,
                           const matrix_ref& x, double tolerance);

}  // namespace clsolve::detail
