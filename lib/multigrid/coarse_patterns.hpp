#pragma once

#include "distributed/ghost_rows.hpp"
#include "multigrid/galerkin.hpp"

namespace clsolve::detail {

/// What the patterns of a Galerkin product are found from.
struct coarsening_plan {
  /// The prolongator's pattern by nodes, for this rank's own, and the numbers of its columns.
  plain_csr p;
  ghost_numbering numbering;
  node_map coarse_nodes;
  extent most_entries;
  /// Whether the unknowns of a coarse node are not coupled to each other.
  bool apart = false;
};

/// The patterns that lead to the next level, and that level's nodes and modes.
struct next_level {
  galerkin_patterns patterns;
  galerkin_halos halos;
  nodal_modes modes;
};

/// The modes have no values yet. It gives nothing if the coarse matrix would be too large on some
/// rank, as smoothing makes it on a graph in which each node is near most others. Waits.
std::optional<next_level> find_patterns(executor& exec, const csr_ref& a, const csr_ref& graph,
                                        const nodal_modes& fine, coarsening_plan plan);

/// Matrices with so few entries cost nothing, however dense they are.
inline constexpr extent few_entries = 1 << 16;

}  // namespace clsolve::detail
