#pragma once

#include <clsolve/prepare.hpp>

#include "graph/adjacency.hpp"

// Orders of a graph's vertices that keep the fill low. The same graph gets the same order.

namespace clsolve::detail {

index_list minimum_degree(const adjacency& graph);

/// Whether the library was built with Scotch.
bool has_nested_dissection();
/// `weights` may be empty. Throws `error_code::unsupported` without Scotch.
index_list nested_dissection(const adjacency& graph, const index_list& weights);

/// By one of those two, which `chosen` names.
index_list reduced_order(const reduced_graph& reduced, ordering chosen);
index_list order_of_graph(const adjacency& graph, ordering chosen);

}  // namespace clsolve::detail
