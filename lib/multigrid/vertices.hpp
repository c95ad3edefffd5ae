#pragma once

#include "distributed/ghost_rows.hpp"
#include "multigrid/modes.hpp"

namespace clsolve::detail {

/// A coarse level of linear elements under quadratic or higher ones, as Shu, Sun and Xu find it
/// from the pattern alone.
struct vertex_level {
  /// Of the prolongator, by nodes, for this rank's own.
  plain_csr pattern;
  ghost_numbering numbering;
  /// The fine unknown that each coarse one is.
  device_array sources;
  /// They have no halo yet.
  nodal_modes modes;
};

/// Nothing unless most nodes of `graph` lie between others. Waits.
std::optional<vertex_level> find_vertices(executor& exec, const csr_ref& a, const csr_ref& graph,
                                          const nodal_modes& modes);

}  // namespace clsolve::detail
