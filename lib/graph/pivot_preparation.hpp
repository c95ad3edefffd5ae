#pragma once

#include "graph/adjacency.hpp"
#include "graph/moduli.hpp"

#include <optional>

// What is done to a matrix so that pivots that are planned beforehand pass the threshold test.

namespace clsolve::detail {

/// In a symmetric matrix, a vertex whose diagonal entry is too small for a pivot waits for a
/// neighbour, whose elimination fills it. Two that wait for each other are tied: they can only be a
/// pivot together.
class pivot_partners {
 public:
  pivot_partners() = default;
  /// `awaited` has a vertex or -1 for each. No chain of them is longer than two steps.
  explicit pivot_partners(index_list awaited) : awaited_(std::move(awaited)) {}

  bool empty() const { return awaited_.empty(); }
  bool are_tied(std::int32_t one, std::int32_t other) const {
    return !empty() && awaited_[one] == other && awaited_[other] == one;
  }
  bool is_tied(std::int32_t v) const {
    return !empty() && awaited_[v] >= 0 && awaited_[awaited_[v]] == v;
  }

  /// `order`, with each vertex that comes too early put just after the one that it waits for. Most
  /// come late enough anyway.
  index_list delayed(const index_list& order) const;
  /// The order that `chosen` gives the graph in which each tied pair is one vertex. That may add
  /// less fill where many are tied. Nothing if few are.
  std::optional<index_list> order_as_pairs(const node_graph& graph, ordering chosen) const;

 private:
  index_list awaited_;
};

struct pivot_preparation {
  /// It orders only rows, and those only for LU.
  preparation scaled{0};
  pivot_partners partners = {};
};

/// From `match_diagonal`'s result for a symmetric matrix (Duff and Pralet).
pivot_preparation symmetric_matching(const moduli& a, const preparation& matching);

/// Scales rows and columns alike, by the geometric mean of a preparation's two scales.
preparation symmetric_scaling(const preparation& by);

}  // namespace clsolve::detail
