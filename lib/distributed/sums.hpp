#pragma once

#include <clsolve/detail/ranks.hpp>

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// For sums on the device that are each in so many `parts`, which a later kernel adds up. That
/// kernel will then get the totals over all ranks. It waits, unless this rank is alone.
void pool_sums(const executor& exec, const rank_group& ranks, const matrix_ref& sums, extent parts);

/// The 2-norms of vectors, from those of this rank's parts of them.
std::vector<double> pooled_norms(const rank_group& ranks, std::vector<double> norms);

/// That of one vector on the devices. Waits.
double nrm2(executor& exec, const rank_group& ranks, const matrix_ref& x);

}  // namespace clsolve::detail
