#pragma once

#include "operator/operator.hpp"

namespace clsolve::detail {

/// An operator in double precision, from a square one in single that works in place. Each column is
/// scaled on the way, so that a small residual does not underflow.
operator_ref cast_to_double(const operator_ref& in_single);

}  // namespace clsolve::detail
