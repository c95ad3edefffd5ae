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

  /// Whether nearly all rows sum to zero or more, as those of diffusion and elasticity do. A mass
  /// term in quadratic elements takes the vertices' rows below that, which are far the longest.
  bool diffusive = false;
  /// Whether most sum to a little less than zero, as those of waves do.
  bool oscillatory = false;
  /// The mean number of unknowns whose rows have the same columns, as those of a node do.
  double node_size = 1;
  /// Whether some node is far stiffer in one direction than in another, as in rubber or a shell.
  /// Multigrid is then slow even with the rigid-body modes.
  bool locks = false;
  /// The median of the rows' sums, or 0. Where it is large, as in a mass matrix or a short time
  /// step, a constant is far from null, and an unknown feels only those near it.
  double mass = 0;
  /// The share of rows whose diagonal entry is zero or has the rarer sign.
  double constraints = 1;

  bool has_nodes() const { return node_size > 1.5; }
  bool is_mesh() const { return growth < 0.78; }
};

/// It reads a few tens of thousands of rows at most.
matrix_survey survey_of(const any_host_matrix& a);

}  // namespace clsolve::detail
