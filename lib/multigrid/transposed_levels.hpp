#pragma once

#include "multigrid/level.hpp"

#include <deque>

namespace clsolve::detail {

/// The levels whose cycle is the transpose of that on `levels`. Each matrix is transposed, and the
/// prolongator and the restriction change places. Waits.
std::deque<level> transposed_levels(executor& exec, const std::deque<level>& levels);

}  // namespace clsolve::detail
