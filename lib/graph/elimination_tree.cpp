#include "graph/elimination_tree.hpp"

#include "graph/run_graph.hpp"

#include <algorithm>
#include <utility>

namespace clsolve::detail {
namespace {

/// Liu's algorithm: run j becomes the root of every tree that holds an earlier neighbour.
index_list tree_parents(const run_graph& graph) {
  auto parents = index_list::filled(graph.size(), -1);
  auto shortcuts = parents;
  for (std::int32_t j = 0; j < graph.size(); ++j) {
    graph.for_each_neighbour(j, [&](std::int32_t run) {
      while (run >= 0 && run < j) {
        const std::int32_t above = std::exchange(shortcuts[run], j);
        if (above < 0) parents[run] = j;
        run = above;
      }
    });
  }
  return parents;
}

/// Makes a chain of the runs from `first` on, and hangs every other tree from its start.
void chain_last_runs(index_list& parents, std::int32_t first) {
  const std::int32_t n = parents.count();
  for (std::int32_t j = 0; j < first && first < n; ++j)
    if (parents[j] < 0 || parents[j] > first) parents[j] = first;
  for (std::int32_t j = first; j + 1 < n; ++j) parents[j] = j + 1;
}

/// Gilbert, Ng and Peyton's algorithm. The rows of run i in L are a subtree with root i. They are
/// added at each of its leaves, and taken off where two leaves' paths meet and above i, so that the
/// sum over a run's descendants counts the rows that it lies in. `places` is the postorder.
index_list column_counts(const run_graph& graph, const index_list& parents,
                         const index_list& places) {
  const std::int32_t n = graph.size();
  index_list first_below = places;
  index_list finished_into = counting_up(n);
  auto last_neighbour = index_list::filled(n, -1);
  auto last_leaf = last_neighbour;
  auto counts = index_list::filled(n);
  const auto open_ancestor = [&](std::int32_t run) {
    while (finished_into[run] != run) run = finished_into[run] = finished_into[finished_into[run]];
    return run;
  };
  for (const std::int32_t j : inverse_of(places)) {
    if (first_below[j] == places[j]) counts[j] += graph.length(j);
    graph.for_each_neighbour(j, [&](std::int32_t i) {
      if (i <= j || std::exchange(last_neighbour[i], places[j]) >= first_below[j]) return;
      counts[j] += graph.length(i);
      if (const std::int32_t leaf = std::exchange(last_leaf[i], j); leaf >= 0)
        counts[open_ancestor(leaf)] -= graph.length(i);
    });
    if (parents[j] < 0) continue;
    counts[parents[j]] += counts[j] - graph.length(j);
    finished_into[j] = parents[j];
    first_below[parents[j]] = std::min(first_below[parents[j]], first_below[j]);
  }
  return counts;
}

void put_last(index_list& order, const index_list& kept) {
  if (kept.empty()) return;
  auto is_kept = list<char>::filled(order.count());
  for (const std::int32_t v : kept) is_kept[v] = 1;
  std::erase_if(order, [&](std::int32_t v) { return is_kept[v] != 0; });
  order.insert(order.end(), kept.begin(), kept.end());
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

elimination_tree eliminate(const node_graph& graph, index_list order, const index_list& kept) {
  put_last(order, kept);
  const std::int32_t n = order.count();
  const std::int32_t first_kept = n - kept.count();
  const run_graph runs(graph, order, {&first_kept, 1});
  const index_list& firsts = runs.firsts();
  index_list parents = tree_parents(runs);
  chain_last_runs(parents, static_cast<std::int32_t>(std::ranges::lower_bound(firsts, first_kept) -
                                                     firsts.begin()));
  const index_list places = postorder_places(parents);
  const index_list counts = column_counts(runs, parents, places);

  auto columns = index_list::filled(runs.size());
  std::int32_t next = 0;
  for (const std::int32_t run : inverse_of(places))
    columns[run] = std::exchange(next, next + runs.length(run));
  elimination_tree tree{order, order, order, kept.count()};
  for (std::int32_t run = 0; run < runs.size(); ++run) {
    std::int32_t j = columns[run];
    for (std::int32_t k = 0; k < runs.length(run); ++k, ++j) {
      tree.order[j] = order[firsts[run] + k];
      tree.parents[j] = j + 1;
      tree.counts[j] = j < first_kept ? counts[run] - k : n - j;
    }
    tree.parents[j - 1] = parents[run] < 0 ? -1 : columns[parents[run]];
  }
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
