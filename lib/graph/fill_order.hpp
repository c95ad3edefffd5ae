#pragma once

#include <clsolve/prepare.hpp>

#include "graph/adjacency.hpp"

// Orders of a graph's vertices that keep the fill low. The same graph gets the same order.

namespace clsolve::detail {

index_list minimum_degree(const adjacency& graph);

/// Whether the Scotch that the library was built with is loaded, and has the memory that it needs.
bool can_dissect(const adjacency& graph);
/// `weights` may be empty. It throws unless `can_dissect`.
index_list nested_dissection(const adjacency& graph, const index_list& weights);

/// By one of those two, which `chosen` names.
index_list reduced_order(const reduced_graph& reduced, ordering chosen);
index_list order_of_graph(const adjacency& graph, ordering chosen);

}  // namespace clsolve::detail
