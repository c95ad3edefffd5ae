#pragma once

#include <clsolve/device.hpp>

#include "core/numbers.hpp"

#include <array>
#include <vector>

namespace clsolve::detail {

/// NVIDIA's limit on the groups along y or z.
constexpr extent tallest_grid = 65535;

using extents = std::array<extent, 3>;

/// One launch. cl/common/grid_*.cl works out a group's place in the whole grid from it.
struct piece {
  extents offsets;
  extents items;
};

/// The launches that cover a grid of `groups`, which shares `work` evenly. Each keeps to `budget`,
/// unless that is less than one line of groups along y needs.
std::vector<piece> pieces_of(const extents& groups, kernel_shape shape, int group_size, double work,
                             extent budget);

}  // namespace clsolve::detail
