#pragma once

#include "operator/permuted.hpp"
#include "solver/inspect.hpp"

// A solver's work on new values that are on the device, so that they need not pass through the
// host.

namespace clsolve::detail {

/// Whether the kernels can take a matrix with the pattern of `own`, a solver's copy.
bool suits_device_refresh(const csr_ref& own);

/// The facts of `given`, if it has the pattern of `own` entry for entry. Waits.
///
/// It gives nothing if only the host can judge the values: if they are not finite, have ceased to
/// be Hermitian, sum to zero in every row, or may have become structurally singular. `before` is
/// the facts of `own`.
std::optional<matrix_facts> inspect_on_device(executor& exec, const csr_ref& given,
                                              const csr_ref& own, const matrix_facts& before);

/// Writes the values of `prepared`, which `maps` make of `own`.
void prepare_values(executor& exec, const csr_ref& own, const preparation_maps& maps,
                    const csr_ref& prepared);

}  // namespace clsolve::detail
