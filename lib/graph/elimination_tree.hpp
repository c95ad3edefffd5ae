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

  /// The multiply-adds of a Cholesky factorization.
  double work() const;
  std::int32_t height() const;
};

/// It takes time in proportion to the graph, whatever the fill.
elimination_tree eliminate(const adjacency& graph, const index_list& order);

/// For a forest in which parents come after their children: each node's place in the postorder that
/// keeps siblings in their order.
index_list postorder_places(const index_list& parents);

}  // namespace clsolve::detail
