#pragma once

#include <clsolve/bsr.hpp>

#include "codegen/block_families.hpp"

namespace clsolve::detail {

/// Throws unless the size is from `least` to `largest_block`, and divides the matrix's extents.
void check_block_size(extent size, extent least, const csr_ref& a);

}  // namespace clsolve::detail
