#pragma once

#include <clsolve/prepare.hpp>

#include "graph/core_graph.hpp"

// Orders of a graph's vertices that keep the fill low. The same graph gets the same order.

namespace clsolve::detail {

index_list minimum_degree(const adjacency& graph);

/// Whether the Scotch that the library was built with is loaded, and has the memory that it needs.
bool can_dissect(const adjacency& graph);
/// It throws unless `can_dissect`.
index_list nested_dissection(const adjacency& graph, const index_list& weights);

/// These order the vertices, and keep each node's together.
index_list dissected_order(const node_graph& whole, const core_graph& core);
index_list order_of_graph(const node_graph& whole, ordering chosen);

}  // namespace clsolve::detail
