#pragma once

#include "core/view.hpp"
#include "runtime/executor.hpp"

namespace clsolve::detail {

/// `apply_swaps`, for views that have been checked already. Row k goes with `swaps[k] - base`.
void laswp(executor& exec, const matrix_ref& a, const matrix_ref& swaps, extent base, bool undo);

/// Throws if `a` has more rows than a swap can name.
void check_row_count(const matrix_ref& a);

/// Checks the caller's vector, and cuts it into a batch of `count` lists of `length` swaps.
matrix_ref swap_lists(const executor& exec, const matrix_ref& swaps, extent count, extent length);

}  // namespace clsolve::detail
