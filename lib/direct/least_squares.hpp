#pragma once

#include "core/list.hpp"
#include "runtime/launch.hpp"

// What dense and sparse least squares share.

namespace clsolve::detail {

/// Throws unless B, X and the tolerance suit an A of this shape.
void check_fit(executor& exec, extent rows, extent cols, const matrix_ref& b, const matrix_ref& x,
               std::optional<double> rank_tolerance);

/// The 2-norms of the columns. Waits.
list<double> column_lengths(executor& exec, const matrix_ref& a);

}  // namespace clsolve::detail
