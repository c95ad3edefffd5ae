#pragma once

#include <clsolve/pivot_status.hpp>

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// Enqueues the search for the first of `pivots`, a vector, that is zero or not finite.
/// `first_missing` is the first row known to have no diagonal entry at all, if there is one.
pivot_status check_pivots(executor& exec, const matrix_ref& pivots,
                          std::optional<extent> first_missing = std::nullopt);

}  // namespace clsolve::detail
