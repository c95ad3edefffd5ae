#pragma once

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// `apply_swaps`, for views that have been checked already. Row k goes with `swaps[k] - base`.
void permute_rows(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base,
                  bool undo);

/// Throws unless kernels may read `swaps` as a list for the rows of `a`.
void check_swaps(const executor& exec, const matrix_ref& a, const matrix_ref& swaps);

}  // namespace clsolve::detail
