#pragma once

#include "core/view.hpp"
#include "runtime/executor.hpp"

// Between a matrix in double precision and a column-major one in single, which starts its buffer.
// Column j of the single one is in units of about `scales[j]`, unless `scales` is null.

namespace clsolve::detail {

void to_single_precision(executor& exec, const matrix_ref& from, const matrix_ref& to,
                         cl_mem scales = nullptr);
void to_double_precision(executor& exec, const matrix_ref& from, const matrix_ref& to,
                         cl_mem scales = nullptr);

}  // namespace clsolve::detail
