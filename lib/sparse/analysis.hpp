#pragma once

#include "sparse/triangle.hpp"

// Analysis splits a square pattern into triangles with their schedules. The host can analyse any
// pattern and the device the common ones, and both give the same result.

namespace clsolve::detail {

struct analysis {
  value_map origin;
  /// One for each side that was asked for.
  std::vector<sparse_triangle> triangles;
  std::optional<extent> first_missing_diagonal = std::nullopt;
};

/// Each side is `lower` or `upper`. An entry has `area` values, which for a block is over 1.
analysis analyse_on_host(executor& exec, element_type type, const pattern& a,
                         std::initializer_list<triangle_side> sides, int area = 1);

/// Reads back only a few numbers for each level, and waits. It gives nothing where the host has to
/// do the work, or does it faster. With `mirrored`, the pattern must be symmetric.
std::optional<analysis> analyse_on_device(executor& exec, const csr_ref& a,
                                          std::initializer_list<triangle_side> sides,
                                          bool mirrored = false);

}  // namespace clsolve::detail
