#pragma once

#include "multigrid/hierarchy.hpp"

namespace clsolve::detail {

/// The operator of `clsolve::amg`. Across ranks, `a` has rows and columns for the ghosts too, and
/// they rise.
operator_ref make_multigrid(executor& exec, const csr_ref& a, const amg_options& options,
                            smoother_maker make_smoother, const halo& unknowns = {},
                            bool may_refresh = true);

}  // namespace clsolve::detail
