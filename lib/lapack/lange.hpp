#pragma once

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// The largest modulus in each column of `a`. It is left in `sizes`, a real vector, and returned.
/// Waits.
std::vector<double> column_maxima(executor& exec, const matrix_ref& a, const scratch& sizes);

}  // namespace clsolve::detail
