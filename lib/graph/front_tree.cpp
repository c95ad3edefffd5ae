#include "graph/front_tree.hpp"

#include "graph/run_graph.hpp"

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
  supernodes(const elimination_tree& tree, const pivot_partners& partners)
      : has_kept(tree.kept > 0) {
    for (std::int32_t j = 0; j < tree.order.count(); ++j) {
      const bool goes_on = j > 0 && tree.parents[j - 1] == j &&
                           j + tree.kept != tree.order.count() &&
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
      if (parents[child] < 0 || (has_kept && parents[child] == nodes.count() - 1)) continue;
      if (const std::optional<supernode> both = joined(nodes[child], nodes[parents[child]])) {
        nodes[parents[child]] = *both;
        hosts[child] = parents[child];
      }
    }
    for (std::int32_t s = nodes.count() - 1; s >= 0; --s) hosts[s] = hosts[hosts[s]];
    return hosts;
  }

  bool has_kept;
  list<supernode> nodes;
  index_list parents;
  index_list of_column;
};

/// A run's rows are in every front on the way from an earlier neighbour's front to its own. Calls
/// `visit(front, first row, rows)`.
template <class Visitor>
void for_each_remaining_run(const node_graph& graph, const front_tree& tree, Visitor visit) {
  const run_graph runs(graph, tree.order, tree.firsts);
  auto fronts = index_list::filled(runs.size());
  for (std::int32_t run = 0, f = 0; run < runs.size(); ++run) {
    if (runs.firsts()[run] == tree.firsts[f + 1]) ++f;
    fronts[run] = f;
  }
  auto last_run = index_list::filled(tree.count(), -1);
  for (std::int32_t run = 0; run < runs.size(); ++run) {
    runs.for_each_neighbour(run, [&](std::int32_t neighbour) {
      for (std::int32_t f = fronts[neighbour];
           f < fronts[run] && std::exchange(last_run[f], run) != run; f = tree.parents[f])
        visit(f, runs.firsts()[run], runs.length(run));
    });
  }
}

}  // namespace

front_tree join_into_fronts(const elimination_tree& tree, const pivot_partners& partners,
                            tied_columns tied) {
  supernodes all(tree, partners);
  const index_list hosts = all.relax();
  // Those that remain are still in postorder.
  index_list fronts = hosts;
  front_tree made{.kept = tree.kept};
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

front_tree cut_fronts(const node_graph& graph, const front_tree& tree,
                      const std::function<std::int32_t(std::int32_t, std::int32_t)>& taken) {
  front_tree made{.order = tree.order, .kept = tree.kept};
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
  for_each_remaining_run(graph, made,
                         [&](std::int32_t f, std::int32_t /*first*/, std::int32_t count) {
                           made.remainders[f] += count;
                         });
  return made;
}

index_list remaining_rows(const node_graph& graph, const front_tree& tree,
                          const index_list& starts) {
  auto rows = index_list::filled(starts.back());
  index_list next = starts;
  for_each_remaining_run(graph, tree, [&](std::int32_t f, std::int32_t first, std::int32_t count) {
    std::iota(rows.begin() + next[f], rows.begin() + next[f] + count, first);
    next[f] += count;
  });
  return rows;
}

}  // namespace clsolve::detail
