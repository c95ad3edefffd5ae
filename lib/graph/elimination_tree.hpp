#pragma once

#include "graph/adjacency.hpp"

namespace clsolve::detail {

/// What eliminating a graph's vertices in some order leads to. A column is a place in `order`.
struct elimination_tree {
  /// The given order, changed so that each subtree is consecutive. That keeps the fill.
  index_list order;
  /// Of each column, or -1.
  index_list parents;
  /// The entries in each column of L, with the diagonal.
  index_list counts;
  /// So many last columns are a full matrix, to which every other leads.
  std::int32_t kept = 0;

  /// The multiply-adds of a Cholesky factorization.
  double work() const;
  std::int32_t height() const;
};

/// It takes time in proportion to the graph, whatever the fill. The `kept` vertices are put last.
elimination_tree eliminate(const node_graph& graph, index_list order, const index_list& kept);

/// For a forest in which parents come after their children: each node's place in the postorder that
/// keeps siblings in their order.
index_list postorder_places(const index_list& parents);

}  // namespace clsolve::detail
