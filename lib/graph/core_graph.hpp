#pragma once

#include "graph/adjacency.hpp"

namespace clsolve::detail {

/// What is left of a graph for a dissection to work on, without its dense nodes and those that are
/// dominated. A node dominates another if it is next to that and to all of that one's neighbours,
/// as a mesh's vertex does the unknowns on its edges. Eliminating the other just before it adds no
/// fill, and what separates the core separates the whole.
class core_graph {
 public:
  explicit core_graph(const node_graph& whole);

  const adjacency& graph() const { return is_whole() ? whole_.graph() : core_; }
  bool is_whole() const { return nodes_.count() == whole_.graph().size(); }
  /// About how many unknowns each vertex stands for.
  const index_list& weights() const { return weights_; }
  /// The unknowns in the widest level of a breadth-first search, if the core is like a mesh: deep,
  /// and with no hubs. Otherwise 0.
  double width_of_mesh() const;
  /// The order of all the nodes from the core's. The dense ones come last.
  index_list expanded(const index_list& order) const;

 private:
  void find_dominated(const index_list& by_degree, const list<char>& is_dense);
  void find_weights();

  const node_graph& whole_;
  adjacency core_;
  /// The node that each of the core's vertices is.
  index_list nodes_;
  index_list weights_;
  /// Each dominated node, with each of the core's nodes that dominates it.
  list<std::pair<std::int32_t, std::int32_t>> dominated_;
};

}  // namespace clsolve::detail
