#include "runtime/pieces.hpp"

#include <algorithm>

namespace clsolve::detail {
namespace {

/// PoCL before 6 loads a kernel again for a launch that is wider along x or y than any before, and
/// can then abort if other queues are running it. Depth does not count.
std::vector<piece> lined_up(const extents& groups, extent affordable) {
  const auto [x, y, z] = groups;
  const extent all = x * y * z;
  const extent deep = std::min(std::min(affordable, tallest_grid) * y, tallest_grid);
  std::vector<piece> pieces;
  for (extent first = 0; first < all; first += deep)
    pieces.push_back({{y, x, first}, {1, 1, std::min(deep, all - first)}});
  return pieces;
}

std::vector<piece> in_blocks(const extents& groups, extent affordable, extent group_size) {
  const auto [x, y, z] = groups;
  const extent across = std::min(x, affordable);
  const extent deep = std::min(affordable / across, tallest_grid);
  std::vector<piece> pieces;
  for (extent member = 0; member < z; member += deep)
    for (extent first = 0; first < x; first += across)
      pieces.push_back({{first * group_size, x, member},
                        {std::min(across, x - first) * group_size, y, std::min(deep, z - member)}});
  return pieces;
}

}  // namespace

std::vector<piece> pieces_of(const extents& groups, kernel_shape shape, int group_size, double work,
                             extent budget) {
  const double each = std::max(work / static_cast<double>(groups[0] * groups[2]), 1.0);
  const auto affordable =
      std::max<extent>(static_cast<extent>(static_cast<double>(budget) / each), 1);
  return shape == kernel_shape::cpu ? lined_up(groups, affordable)
                                    : in_blocks(groups, affordable, group_size);
}

}  // namespace clsolve::detail
