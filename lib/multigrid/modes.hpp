#pragma once

#include <clsolve/amg_options.hpp>

#include "distributed/halo.hpp"
#include "multigrid/nodes.hpp"

namespace clsolve::detail {

/// For edge elements: the discrete gradient, with real values, and the places of its vertices.
struct edge_space {
  extent vertices = 0;
  extent dimensions = 0;
  device_array offsets;
  device_array ends;
  device_array gradient;
  device_array places;

  /// It has no values.
  csr_ref pattern() const {
    return {offsets.ref().rows - 1, vertices, offsets.ref(), ends.ref(), {}, index_base::zero,
            ends.ref().rows,        2};
  }
  extent bytes() const {
    return bytes_of(offsets) + bytes_of(ends) + bytes_of(gradient) + bytes_of(places);
  }
};

/// What coarsening goes by, besides a level's matrix: its nodes and its near-null vectors.
struct nodal_modes {
  node_map nodes;
  extent count = 1;
  /// Unless there is a single mode of ones, `count` real numbers for each unknown.
  bool has_values = false;
  device_array values = {};
  /// Whether they are the caller's. Others are those of a nodal basis, which it may not have.
  bool are_given = false;
  std::optional<edge_space> edges = std::nullopt;
  /// Across ranks the nodes are uniform, and the last are ghosts. Every matrix has rows for those.
  halo unknowns = {};

  const rank_group& ranks() const { return unknowns.ranks(); }
  extent own_nodes() const { return nodes.count - unknowns.of_items().ghosts(); }
  /// From those of this rank's own unknowns. Collective.
  void take_values(executor& exec, device_array own) {
    has_values = true;
    values = unknowns.widened(count).extended(exec, std::move(own));
  }
  bool is_scalar() const { return nodes.size == 1 && count == 1; }
  /// Null unless there is a single mode, which is not all ones.
  cl_mem only_mode() const { return is_scalar() ? values.ref().memory : nullptr; }
  extent bytes() const {
    return nodes.bytes() + bytes_of(values) + unknowns.bytes() + (edges ? edges->bytes() : 0);
  }
};

/// Throws unless the hints suit a matrix of this many rows, and each other.
void check_hints(const amg_options& options, extent rows, const rank_group& ranks = {});

/// From hints that have been checked, or else from the matrix, whose rows are sorted. Waits.
nodal_modes modes_for(executor& exec, const csr_ref& a, const amg_options& options,
                      const halo& unknowns);

}  // namespace clsolve::detail
