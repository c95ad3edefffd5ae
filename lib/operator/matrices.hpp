#pragma once

#include "operator/operator.hpp"

// The operators that are products. linear_operator.hpp declares the others.

namespace clsolve::detail {

/// `a` must outlive it.
operator_ref dense_operator(const matrix_ref& a);

/// The identity as a preconditioner of `a`. Like any other, it has an owner and checks new values.
operator_ref identity_for(executor& owner, const csr_ref& a);

}  // namespace clsolve::detail
