#include "graph/elimination_tree.hpp"

#include <algorithm>
#include <utility>

namespace clsolve::detail {
namespace {

/// Liu's algorithm: column j becomes the root of every tree that holds an earlier neighbour.
index_list tree_parents(const adjacency& graph, const index_list& order) {
  const index_list places = inverse_of(order);
  auto parents = index_list::filled(graph.size(), -1);
  auto shortcuts = parents;
  for (std::int32_t j = 0; j < graph.size(); ++j) {
    for (const std::int32_t neighbour : graph.of(order[j])) {
      for (std::int32_t node = places[neighbour]; node >= 0 && node < j;) {
        const std::int32_t above = std::exchange(shortcuts[node], j);
        if (above < 0) parents[node] = j;
        node = above;
      }
    }
  }
  return parents;
}

/// Gilbert, Ng and Peyton's algorithm. Row i of L is a subtree with root i. It adds 1 at each of
/// its leaves, and takes 1 off where two leaves' paths meet and above i, so that the sum over a
/// column's descendants counts the rows that it lies in.
index_list column_counts(const adjacency& graph, const index_list& order,
                         const index_list& parents) {
  const std::int32_t n = graph.size();
  const index_list places = inverse_of(order);
  index_list first_below = counting_up(n);
  index_list finished_into = counting_up(n);
  auto last_neighbour = index_list::filled(n, -1);
  auto last_leaf = last_neighbour;
  auto counts = index_list::filled(n);
  const auto open_ancestor = [&](std::int32_t node) {
    while (finished_into[node] != node)
      node = finished_into[node] = finished_into[finished_into[node]];
    return node;
  };
  for (std::int32_t j = 0; j < n; ++j) {
    if (first_below[j] == j) ++counts[j];
    for (const std::int32_t neighbour : graph.of(order[j])) {
      const std::int32_t i = places[neighbour];
      if (i < j || std::exchange(last_neighbour[i], j) >= first_below[j]) continue;
      ++counts[j];
      if (const std::int32_t leaf = std::exchange(last_leaf[i], j); leaf >= 0)
        --counts[open_ancestor(leaf)];
    }
    if (parents[j] < 0) continue;
    --counts[parents[j]];
    finished_into[j] = parents[j];
    first_below[parents[j]] = std::min(first_below[parents[j]], first_below[j]);
  }
  for (std::int32_t j = 0; j < n; ++j)
    if (parents[j] >= 0) counts[parents[j]] += counts[j];
  return counts;
}

}  // namespace

index_list postorder_places(const index_list& parents) {
  const std::int32_t n = parents.count();
  auto sizes = index_list::filled(n, 1);
  for (std::int32_t node = 0; node < n; ++node)
    if (parents[node] >= 0) sizes[parents[node]] += sizes[node];
  auto places = index_list::filled(n);
  // Where the room for a node's remaining children ends. The roots' is first.
  auto ends = index_list::filled(n + 1, n);
  for (std::int32_t node = n - 1; node >= 0; --node) {
    std::int32_t& end = ends[parents[node] + 1];
    ends[node + 1] = places[node] = end - 1;
    end -= sizes[node];
  }
  return places;
}

elimination_tree eliminate(const adjacency& graph, const index_list& order) {
  const index_list parents = tree_parents(graph, order);
  const index_list places = postorder_places(parents);
  elimination_tree tree{order, parents, {}};
  for (std::int32_t j = 0; j < order.count(); ++j) {
    tree.order[places[j]] = order[j];
    tree.parents[places[j]] = parents[j] < 0 ? -1 : places[parents[j]];
  }
  tree.counts = column_counts(graph, tree.order, tree.parents);
  return tree;
}

double elimination_tree::work() const {
  double sum = 0;
  for (const double count : counts) sum += count * (count - 1) / 2;
  return sum;
}

std::int32_t elimination_tree::height() const {
  auto depths = index_list::filled(parents.count() + 1);
  for (std::int32_t j = parents.count() - 1; j >= 0; --j)
    depths[j + 1] = depths[parents[j] + 1] + 1;
  return std::ranges::max(depths);
}

}  // namespace clsolve::detail
