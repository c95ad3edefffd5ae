#pragma once

#include "operator/operator.hpp"

// The operators that are products. linear_operator.hpp declares the others.

namespace clsolve::detail {

/// `a` must outlive it. `apply_moduli` needs it square and column-major, and filling its buffer.
operator_ref dense_operator(const matrix_ref& a);

/// For `any_preconditioner`, which applies it on its owner.
operator_ref identity_operator(executor& owner, extent size);

}  // namespace clsolve::detail
