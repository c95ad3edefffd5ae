#pragma once

#include "direct/front_factors.hpp"

namespace clsolve::detail {

/// Stands in for the delayed pivots that a fixed plan cannot have. Unknowns whose pivots came out
/// small go to the end of the order, each with the row that pivoting left it. There they share a
/// front, and pivoting has all of them to choose from. This repeats until there are no more, or so
/// many that their rows would swell the factors.
///
/// `factors` are those of `a`, whose values on the device are `values`. It waits, and throws as
/// `plan_fronts` does.
void delay_small_pivots(executor& exec, front_factors& factors, const any_host_matrix& a,
                        const matrix_ref& values, direct_options options, extent other_bytes);

}  // namespace clsolve::detail
