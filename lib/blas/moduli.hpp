#pragma once

#include "blas/vector.hpp"

// In each of these, y is contiguous.

namespace clsolve::detail {

/// y = |A| |x|, for a square column-major matrix that fills its buffer from the start.
void gemv_moduli(executor& exec, const matrix_ref& a, const matrix_ref& x, const matrix_ref& y);

/// y = the greater of |x| and y, or with `first` just |x|.
void keep_greater(executor& exec, const work_vector& x, const matrix_ref& y, bool first);

}  // namespace clsolve::detail
