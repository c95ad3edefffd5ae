#pragma once

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// `copy`, for views that have been checked already.
void lacpy(executor& exec, const matrix_ref& from, const matrix_ref& to);

}  // namespace clsolve::detail
