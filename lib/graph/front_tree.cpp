#include "graph/front_tree.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace clsolve::detail {
namespace {

struct supernode {
  std::int32_t pivots = 0;
  std::int32_t remainder = 0;
  extent zeros = 0;
};

/// What joining a child to its parent would make of them, if that is worth it. The costs are about
/// a processor's cycles.
std::optional<supernode> joined(const supernode& child, const supernode& parent) {
  constexpr extent cost_of_a_front = 800;
  constexpr extent harmless_zeros = 16;
  const extent added = extent{child.pivots} * (parent.pivots + parent.remainder - child.remainder);
  const supernode both{child.pivots + parent.pivots, parent.remainder,
                       child.zeros + parent.zeros + added};
  const extent order = both.pivots + both.remainder;
  const extent saved = cost_of_a_front + 3 * trapezoid_size(child.remainder, child.remainder);
  if (added > saved / (8 + order / 8) ||
      both.zeros > harmless_zeros + trapezoid_size(order, both.pivots) / 16)
    return std::nullopt;
  return both;
}

/// Runs of columns with the same rows below them, and how they are joined further.
struct supernodes {
  supernodes(const elimination_tree& tree, const pivot_partners& partners) {
    for (std::int32_t j = 0; j < tree.order.count(); ++j) {
      const bool goes_on = j > 0 && tree.parents[j - 1] == j &&
                           (tree.counts[j - 1] == tree.counts[j] + 1 ||
                            partners.are_tied(tree.order[j - 1], tree.order[j]));
      if (!goes_on) {
        nodes.emplace_back();
        parents.emplace_back();
      }
      ++nodes.back().pivots;
      nodes.back().remainder = tree.counts[j] - 1;
      parents.back() = tree.parents[j];
      of_column.push_back(nodes.count() - 1);
    }
    for (std::int32_t& parent : parents)
      if (parent >= 0) parent = of_column[parent];
  }

  /// Returns the node that each has become part of, which may be itself.
  index_list relax() {
    index_list hosts = counting_up(nodes.count());
    // A child with more rows in common with its parent adds fewer zeros, and comes first.
    const index_list by_rows = order_by(nodes.count(), of_column.count() + 1, [&](std::int32_t s) {
      return of_column.count() - nodes[s].remainder;
    });
    for (const std::int32_t k : order_by(nodes.count(), nodes.count() + 1, [&](std::int32_t at) {
           return parents[by_rows[at]] + 1;
         })) {
      const std::int32_t child = by_rows[k];
      if (parents[child] < 0) continue;
      if (const std::optional<supernode> both = joined(nodes[child], nodes[parents[child]])) {
        nodes[parents[child]] = *both;
        hosts[child] = parents[child];
      }
    }
    for (std::int32_t s = nodes.count() - 1; s >= 0; --s) hosts[s] = hosts[hosts[s]];
    return hosts;
  }

  list<supernode> nodes;
  index_list parents;
  index_list of_column;
};

/// Row i is in every front on the way from an earlier neighbour's front to its own.
template <class Visitor>
void for_each_remaining_row(const adjacency& graph, const front_tree& tree, Visitor visit) {
  auto front_of_vertex = index_list::filled(graph.size());
  for (std::int32_t f = 0; f < tree.count(); ++f)
    for (const std::int32_t v : tree.order.range(tree.firsts[f], tree.firsts[f + 1]))
      front_of_vertex[v] = f;
  auto last_row = index_list::filled(tree.count(), -1);
  for (std::int32_t i = 0; i < graph.size(); ++i) {
    const std::int32_t own = front_of_vertex[tree.order[i]];
    for (const std::int32_t neighbour : graph.of(tree.order[i]))
      for (std::int32_t f = front_of_vertex[neighbour];
           f < own && std::exchange(last_row[f], i) != i; f = tree.parents[f])
        visit(f, i);
  }
}

}  // namespace

front_tree join_into_fronts(const elimination_tree& tree, const pivot_partners& partners,
                            tied_columns tied) {
  supernodes all(tree, partners);
  const index_list hosts = all.relax();
  // Those that remain are still in postorder.
  index_list fronts = hosts;
  front_tree made;
  for (std::int32_t s = 0; s < hosts.count(); ++s) {
    if (hosts[s] != s) continue;
    fronts[s] = made.count();
    made.firsts.push_back(made.firsts.back() + all.nodes[s].pivots);
    made.parents.push_back(all.parents[s]);
    made.remainders.push_back(all.nodes[s].remainder);
  }
  for (std::int32_t& parent : made.parents)
    if (parent >= 0) parent = fronts[hosts[parent]];

  made.order = order_by(tree.order.count(), 2 * extent{made.count()}, [&](std::int32_t j) {
    return 2 * extent{fronts[hosts[all.of_column[j]]]} +
           (tied == tied_columns::first && partners.is_tied(tree.order[j]) ? 0 : 1);
  });
  for (std::int32_t& column : made.order) column = tree.order[column];
  return made;
}

front_tree cut_fronts(const adjacency& graph, const front_tree& tree,
                      const std::function<std::int32_t(std::int32_t, std::int32_t)>& taken) {
  front_tree made{.order = tree.order};
  index_list first_links;
  for (std::int32_t f = 0; f < tree.count(); ++f) {
    first_links.push_back(made.count());
    for (std::int32_t first = tree.firsts[f]; first < tree.firsts[f + 1];
         first = made.firsts.back()) {
      made.firsts.push_back(first + taken(first, tree.firsts[f + 1] - first));
      made.parents.push_back(made.count() + 1);
    }
  }
  if (made.count() == tree.count()) return tree;
  first_links.push_back(made.count());
  for (std::int32_t f = 0; f < tree.count(); ++f)
    made.parents[first_links[f + 1] - 1] = tree.parents[f] < 0 ? -1 : first_links[tree.parents[f]];
  made.remainders = index_list::filled(made.count());
  for_each_remaining_row(graph, made,
                         [&](std::int32_t f, std::int32_t /*row*/) { ++made.remainders[f]; });
  return made;
}

index_list remaining_rows(const adjacency& graph, const front_tree& tree,
                          const index_list& starts) {
  auto rows = index_list::filled(starts.back());
  index_list next = starts;
  for_each_remaining_row(graph, tree,
                         [&](std::int32_t f, std::int32_t row) { rows[next[f]++] = row; });
  return rows;
}

}  // namespace clsolve::detail
