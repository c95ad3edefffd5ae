#pragma once

#include <clsolve/host_matrix.hpp>

#include "core/numbers.hpp"

namespace clsolve::detail {

/// What a sample of a matrix suggests about the cost of each method. None of it is certain, so no
/// verdict rests on it.
struct matrix_survey {
  /// The most vertices in a level of a breadth-first search. That is about the size of the
  /// separator that halves the graph.
  double widest_level = 1;
  /// A level's size goes as this power of the vertices before it: 0 along a chain, 1/2 in a plane,
  /// 2/3 in a volume, and near 1 in a network.
  double growth = 0;

  // The rest leave out the rows with no diagonal entry, and in a saddle point the entries that
  // couple its two blocks. Each row is divided by its diagonal entry.

  /// Whether nearly all rows sum to zero or more, as those of diffusion and elasticity do.
  bool diffusive = false;
  /// Whether most sum to a little less than zero, as those of waves do.
  bool oscillatory = false;
  /// Whether some sum to more, as they do at a fixed boundary.
  bool grounded = false;
  /// Whether rows often have the pattern of the one before, as the unknowns of a node do.
  bool has_nodes = false;
  /// Whether the diagonal entries differ by several digits, other than by penalties.
  bool has_jumps = false;
  /// The least by which a diagonal entry exceeds the rest of its row, or 0.
  double dominance = 0;
  /// The part of the other entries' weight that has the diagonal's sign. Anisotropy across a mesh
  /// and elasticity raise it.
  double wrong_signs = 0;
  /// The share of rows whose diagonal entry is zero or has the rarer sign.
  double constraints = 1;

  bool is_mesh() const { return growth < 0.78; }
};

/// It reads a few tens of thousands of rows at most.
matrix_survey survey_of(const any_host_matrix& a);

}  // namespace clsolve::detail
