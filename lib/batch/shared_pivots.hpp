#pragma once

#include "batch/batch_plan.hpp"

namespace clsolve::detail {

/// The lists have no pivots of two rows, so LDL^T of a weak diagonal gets LU's matching instead.
factor_mirror mirror_of_factors(const any_host_matrix& a, factorization kind, mirroring mirror);

/// Nothing if the factors have over `most_work` multiply-adds for each of their entries. They then
/// have large dense parts, which fronts take more quickly than lists do.
std::optional<shared_pivots> pivots_for_factors(const any_host_matrix& a, factor_mirror mirror,
                                                const device_profile& profile, double most_work);

/// The diagonal, in its own order.
shared_pivots pivots_for_iteration(const any_host_matrix& a, factor_fill fill);

}  // namespace clsolve::detail
