#pragma once

#include "graph/adjacency.hpp"

namespace clsolve::detail {

/// A graph's vertices in some order, cut into runs that each lie within one node. The vertices of a
/// run have the same fill, so symbolic work is done once for them all.
class run_graph {
 public:
  /// A run also starts at each of the rising `cuts`.
  run_graph(const node_graph& whole, const index_list& order, std::span<const std::int32_t> cuts)
      : graph_(whole.graph()), first_runs_(index_list::filled(graph_.size(), -1)) {
    auto cut = cuts.begin();
    for (std::int32_t k = 0; k < order.count(); ++k) {
      while (cut != cuts.end() && *cut < k) ++cut;
      const std::int32_t node = whole.node_of(order[k]);
      if (k > 0 && node == nodes_.back() && (cut == cuts.end() || *cut != k)) continue;
      next_runs_.push_back(std::exchange(first_runs_[node], size()));
      nodes_.push_back(node);
      firsts_.push_back(k);
    }
    firsts_.push_back(order.count());
  }

  std::int32_t size() const { return nodes_.count(); }
  /// Each run's first place in the order, and the end of the last.
  const index_list& firsts() const { return firsts_; }
  std::int32_t length(std::int32_t run) const { return firsts_[run + 1] - firsts_[run]; }

  /// It may visit the run itself.
  template <class Visitor>
  void for_each_neighbour(std::int32_t run, Visitor visit) const {
    if (size() == graph_.size()) {
      for (const std::int32_t node : graph_.of(nodes_[run])) visit(first_runs_[node]);
      return;
    }
    const auto visit_runs = [&](std::int32_t node) {
      for (std::int32_t other = first_runs_[node]; other >= 0; other = next_runs_[other])
        visit(other);
    };
    visit_runs(nodes_[run]);
    std::ranges::for_each(graph_.of(nodes_[run]), visit_runs);
  }

 private:
  const adjacency& graph_;
  /// Each node's runs, as a linked list.
  index_list first_runs_;
  index_list next_runs_;
  index_list nodes_;
  index_list firsts_;
};

}  // namespace clsolve::detail
