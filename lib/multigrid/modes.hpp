#pragma once

#include <clsolve/amg_options.hpp>

#include "multigrid/aggregation.hpp"

namespace clsolve::detail {

/// The nodes and the near-null vectors of the first level, from the options and the pattern. Throws
/// unless they suit each other. Waits.
nodal_modes modes_for(executor& exec, const csr_ref& a, const amg_options& options);

}  // namespace clsolve::detail
