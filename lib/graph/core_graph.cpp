#include "graph/core_graph.hpp"

#include "graph/elimination_tree.hpp"

#include <algorithm>
#include <cmath>

namespace clsolve::detail {
namespace {

/// By rising degree.
index_list nodes_by_degree(const adjacency& graph) {
  return order_by(graph.size(), graph.size(), [&](std::int32_t v) { return graph.degree(v); });
}

list<char> dense_nodes(const node_graph& whole) {
  const double most = std::max(16.0, 10 * std::sqrt(whole.vertices()));
  auto is_dense = list<char>::filled(whole.graph().size());
  for (std::int32_t v = 0; v < is_dense.count(); ++v) {
    extent neighbours = 0;
    for (const std::int32_t other : whole.graph().of(v)) neighbours += whole.weight(other);
    is_dense[v] = static_cast<double>(neighbours) > most ? 1 : 0;
  }
  return is_dense;
}

/// The separators of a dissection, as the chains of its elimination tree. They are in postorder.
struct separator_tree {
  explicit separator_tree(const elimination_tree& tree) {
    auto children = index_list::filled(tree.parents.count() + 1);
    for (const std::int32_t parent : tree.parents) ++children[parent + 1];
    for (std::int32_t j = 0; j < tree.parents.count(); ++j) {
      if (children[j + 1] != 1) ends.emplace_back();
      ends.back() = j + 1;
      of_column.push_back(ends.count() - 1);
    }
    first_below = counting_up(ends.count());
    for (std::int32_t s = 0; s < ends.count(); ++s) {
      const std::int32_t above = tree.parents[ends[s] - 1];
      const std::int32_t parent = parents.emplace_back(above < 0 ? -1 : of_column[above]);
      if (parent >= 0) first_below[parent] = std::min(first_below[parent], first_below[s]);
    }
  }

  /// The lowest that is above both, or is one of them.
  std::int32_t above_both(std::int32_t earlier, std::int32_t later) const {
    while (first_below[later] > earlier) later = parents[later];
    return later;
  }

  index_list of_column;
  /// Where each one's columns end.
  index_list ends;
  index_list parents;
  index_list first_below;
};

}  // namespace

core_graph::core_graph(const node_graph& whole) : whole_(whole) {
  const adjacency& all = whole.graph();
  list<char> is_left_out = dense_nodes(whole);
  const list<char> is_dense = is_left_out;
  find_dominated(nodes_by_degree(all), is_dense);
  for (const auto& [node, by] : dominated_) is_left_out[node] = 1;
  // A few, as in a mesh's corners, are not worth another graph.
  if (std::ranges::count(is_left_out, 1) <= all.size() / 10) {
    dominated_.clear();
    is_left_out = is_dense;
  }
  auto numbers = index_list::filled(all.size());
  for (std::int32_t v = 0; v < all.size(); ++v) {
    numbers[v] = nodes_.count();
    if (is_left_out[v] == 0) nodes_.push_back(v);
  }
  find_weights();
  if (is_whole()) return;
  for (const std::int32_t v : nodes_) {
    for (const std::int32_t other : all.of(v))
      if (is_left_out[other] == 0) core_.neighbours.push_back(numbers[other]);
    core_.offsets.push_back(core_.neighbours.count());
  }
}

/// Those with the most neighbours go first, so one that has been dominated need not be tried.
void core_graph::find_dominated(const index_list& by_degree, const list<char>& is_dense) {
  // The nodes that one dominates get no useful order among themselves. In a mesh they are up to
  // about this many times their own neighbours, so that costs little. A hub may have any number.
  constexpr double most_per_neighbour = 4;
  const adjacency& all = whole_.graph();
  const index_list ranks = inverse_of(by_degree);
  list<char> is_passed = is_dense;
  index_list found;
  auto next_to = index_list::filled(all.size(), -1);
  for (std::int32_t rank = all.size() - 1; rank >= 0; --rank) {
    const std::int32_t v = by_degree[rank];
    if (is_passed[v] != 0) continue;
    next_to[v] = v;
    for (const std::int32_t other : all.of(v)) next_to[other] = v;
    const auto is_next = [&](std::int32_t w) { return next_to[w] == v; };
    found.clear();
    double degrees = 0;
    for (const std::int32_t other : all.of(v)) {
      // In a band, it is the last neighbour that is out of reach.
      if (ranks[other] > rank || is_dense[other] != 0 || !is_next(all.of(other).back()) ||
          !std::ranges::all_of(all.of(other), is_next))
        continue;
      found.push_back(other);
      degrees += all.degree(other);
    }
    if (1.0 * found.count() * found.count() > most_per_neighbour * degrees) continue;
    for (const std::int32_t other : found) {
      is_passed[other] = 1;
      dominated_.emplace_back(other, v);
    }
  }
}

double core_graph::width_of_mesh() const {
  constexpr extent fewest_levels = 12;
  constexpr extent degree_of_a_hub = 8;
  const adjacency& own = graph();
  if (own.size() == 0) return 0;
  const index_list by_degree = nodes_by_degree(own);
  if (extent{own.degree(by_degree.back())} * own.size() > degree_of_a_hub * own.neighbours.count())
    return 0;
  index_list reached{by_degree[own.size() / 2]};
  auto is_seen = list<char>::filled(own.size());
  is_seen[reached[0]] = 1;
  extent levels = 0;
  extent widest = 0;
  for (std::int32_t next = 0; next < reached.count(); ++levels) {
    extent width = 0;
    for (const std::int32_t end = reached.count(); next < end; ++next) {
      width += weights_[reached[next]];
      for (const std::int32_t other : own.of(reached[next]))
        if (std::exchange(is_seen[other], 1) == 0) reached.push_back(other);
    }
    widest = std::max(widest, width);
  }
  return levels < fewest_levels ? 0 : static_cast<double>(widest);
}

/// A dominated node's weight is shared among those that dominate it.
void core_graph::find_weights() {
  auto sharers = index_list::filled(whole_.graph().size());
  for (const auto& [node, by] : dominated_) ++sharers[node];
  auto shares = list<double>::filled(sharers.count());
  for (const auto& [node, by] : dominated_) shares[by] += 1.0 * whole_.weight(node) / sharers[node];
  for (const std::int32_t v : nodes_)
    weights_.push_back(whole_.weight(v) + static_cast<std::int32_t>(std::lround(shares[v])));
}

/// A dominated node comes just before the first that dominates it, and after any there that have
/// fewer neighbours. That makes separators thicker than they need be, so one that touches only one
/// side then joins that side.
index_list core_graph::expanded(const index_list& order) const {
  if (is_whole()) return order;
  const adjacency& all = whole_.graph();
  const elimination_tree tree = eliminate(node_graph(core_), order, {});
  const separator_tree separators(tree);
  const std::int32_t last = order.count();
  auto places = index_list::filled(all.size(), last);
  for (std::int32_t k = 0; k < last; ++k) places[nodes_[tree.order[k]]] = k;
  auto is_dominated = list<char>::filled(all.size());
  for (const auto& [node, by] : dominated_) {
    places[node] = std::min(places[node], places[by]);
    is_dominated[node] = 1;
  }
  index_list homes;
  for (std::int32_t& place : places) {
    homes.push_back(place < last ? separators.of_column[place] : last);
    place = 2 * place + 1;
  }

  const index_list by_degree = nodes_by_degree(all);
  for (const std::int32_t node : by_degree) {
    if (is_dominated[node] == 0) continue;
    std::int32_t earliest = last;
    std::int32_t latest = -1;
    for (const std::int32_t other : all.of(node)) {
      earliest = std::min(earliest, homes[other]);
      latest = std::max(latest, homes[other] < homes[node] ? homes[other] : -1);
    }
    const std::int32_t home = latest < 0 ? homes[node] : separators.above_both(earliest, latest);
    if (std::exchange(homes[node], home) != home) places[node] = 2 * separators.ends[home];
  }
  index_list nodes = order_by(all.size(), 2 * extent{last} + 2,
                              [&](std::int32_t rank) { return places[by_degree[rank]]; });
  for (std::int32_t& node : nodes) node = by_degree[node];
  return nodes;
}

}  // namespace clsolve::detail
