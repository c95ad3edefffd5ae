#pragma once

#include "core/list.hpp"

#include <algorithm>
#include <utility>

namespace clsolve::detail {

/// An undirected graph with no loops. Each edge is in the lists of both its ends, once.
struct adjacency {
  index_list offsets{0};
  index_list neighbours;

  std::int32_t size() const { return offsets.count() - 1; }
  std::int32_t degree(std::int32_t vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
  std::span<const std::int32_t> of(std::int32_t vertex) const {
    return neighbours.range(offsets[vertex], offsets[vertex + 1]);
  }
};

/// The entries of a square CSR pattern that a factorization reads.
struct read_entries {
  std::span<const std::int32_t> offsets;
  std::span<const std::int32_t> columns;
  bool only_lower = false;

  std::int32_t size() const { return static_cast<std::int32_t>(offsets.size()) - 1; }

  /// All of a row's columns.
  std::span<const std::int32_t> of(std::int32_t row) const {
    return {columns.begin() + offsets[to_size(row)], columns.begin() + offsets[to_size(row) + 1]};
  }

  /// Calls `visit(row, column, position)` for each.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::int32_t row = 0; row < size(); ++row)
      for (std::int32_t e = offsets[to_size(row)], end = offsets[to_size(row) + 1]; e < end; ++e)
        if (!only_lower || columns[to_size(e)] <= row) visit(row, columns[to_size(e)], e);
  }
};

/// The rows of B^T, sorted, where row i of B is row `rows[i]` of A.
adjacency transposed_pattern(const read_entries& a, const index_list& rows);
/// The graph of B + B^T, with sorted lists. A's rows must be sorted, and all of them count.
adjacency graph_of(const read_entries& a, const index_list& rows);

/// A graph whose vertices are gathered into nodes, as the unknowns of a finite element mesh are. A
/// vertex is next to the others of its node, and to all those of the neighbouring nodes.
class node_graph {
 public:
  /// Each vertex is a node.
  explicit node_graph(adjacency of_vertices);
  /// As `graph_of`. Vertices with the same row are a node, if many are.
  node_graph(const read_entries& a, const index_list& rows);

  /// Of the nodes.
  const adjacency& graph() const { return graph_; }
  std::int32_t vertices() const { return nodes_.count(); }
  std::int32_t node_of(std::int32_t vertex) const { return nodes_[vertex]; }
  std::int32_t weight(std::int32_t node) const { return starts_[node + 1] - starts_[node]; }
  std::span<const std::int32_t> members(std::int32_t node) const {
    return members_.range(starts_[node], starts_[node + 1]);
  }
  /// The vertices' order from the nodes'.
  index_list expanded(const index_list& order) const;

 private:
  adjacency graph_;
  index_list nodes_;
  index_list members_;
  index_list starts_;
};

}  // namespace clsolve::detail
