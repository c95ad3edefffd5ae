#pragma once

#include "core/list.hpp"

namespace clsolve::detail {

/// An undirected graph with no loops. Each edge is in the lists of both its ends, once.
struct adjacency {
  index_list offsets{0};
  index_list neighbours;

  std::int32_t size() const { return offsets.count() - 1; }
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

  /// Calls `visit(row, column, position)` for each.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (std::int32_t row = 0; row < size(); ++row)
      for (std::int32_t e = offsets[to_size(row)], end = offsets[to_size(row) + 1]; e < end; ++e)
        if (!only_lower || columns[to_size(e)] <= row) visit(row, columns[to_size(e)], e);
  }
};

/// The graph of B + B^T, where row `row_places[i]` of B is row i of A.
adjacency graph_of(const read_entries& a, const index_list& row_places);

/// A graph without its dense vertices, in which vertices with the same neighbours have become one,
/// as the unknowns of a finite element node do.
class reduced_graph {
 public:
  explicit reduced_graph(const adjacency& whole);

  const adjacency& graph() const { return merged_.empty() ? whole_ : reduced_; }
  /// How many of the whole graph's vertices each stands for. Empty if that is one for all.
  const index_list& weights() const { return weights_; }
  /// The whole graph's order from this one's. The dense vertices come last.
  index_list expanded(const index_list& order) const;

 private:
  const adjacency& whole_;
  adjacency reduced_;
  /// What each vertex has become, or -1 if it is dense. Empty if the graph is the whole.
  index_list merged_;
  index_list weights_;
};

}  // namespace clsolve::detail
