#pragma once

#include "codegen/tiles.hpp"

#include <array>
#include <vector>

namespace clsolve::detail {

using extents = std::array<extent, 3>;

/// One launch. cl/common/kernel.cl works out a group's place in the whole grid from it.
struct piece {
  extents offsets;
  extents items;
};

/// The launches that cover a grid of `groups`, which shares `work` evenly. Each keeps to `budget`,
/// unless that is less than one line of groups along y needs.
std::vector<piece> pieces_of(const extents& groups, const tiles& shape, double work, extent budget);

}  // namespace clsolve::detail
