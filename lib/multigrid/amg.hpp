#pragma once

#include "multigrid/hierarchy.hpp"

namespace clsolve::detail {

/// The operator of `clsolve::amg`.
operator_ref make_multigrid(executor& exec, const csr_ref& a, const amg_options& options,
                            smoother_maker make_smoother);

}  // namespace clsolve::detail
