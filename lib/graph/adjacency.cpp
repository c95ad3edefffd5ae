#include "graph/adjacency.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clsolve::detail {
namespace {

constexpr std::int32_t set_aside = -1;

/// A sum over a vertex and its neighbours, which is the same for vertices that can be merged.
list<std::uint64_t> signatures_of(const adjacency& graph) {
  const auto mixed = [](std::int32_t vertex) {
    const std::uint64_t spread = (static_cast<std::uint64_t>(vertex) + 1) * 0x9e3779b97f4a7c15U;
    return spread ^ (spread >> 29U);
  };
  auto signatures = list<std::uint64_t>::filled(graph.size());
  for (std::int32_t v = 0; v < graph.size(); ++v)
    signatures[v] =
        std::transform_reduce(graph.of(v).begin(), graph.of(v).end(), mixed(v), std::plus(), mixed);
  return signatures;
}

}  // namespace

adjacency graph_of(const read_entries& a, const index_list& row_places) {
  const std::int32_t n = a.size();
  const auto for_each_edge = [&](auto visit) {
    a.for_each([&](std::int32_t row, std::int32_t j, std::int32_t /*position*/) {
      if (row_places[row] != j) visit(row_places[row], j);
    });
  };
  auto ends = list<extent>::filled(n + 1);
  for_each_edge([&](std::int32_t i, std::int32_t j) { ++ends[i + 1], ++ends[j + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  if (ends.back() > max_index)
    fail(error_code::out_of_memory, "the matrix has too many entries to be ordered");

  adjacency graph{index_list::filled(n + 1), index_list::filled(ends.back())};
  for_each_edge([&](std::int32_t i, std::int32_t j) {
    graph.neighbours[ends[i]++] = j;
    graph.neighbours[ends[j]++] = i;
  });
  auto last_seen_from = index_list::filled(n, -1);
  std::int32_t kept = 0;
  extent e = 0;
  for (std::int32_t v = 0; v < n; ++v) {
    for (; e < ends[v]; ++e)
      if (std::exchange(last_seen_from[graph.neighbours[e]], v) != v)
        graph.neighbours[kept++] = graph.neighbours[e];
    graph.offsets[v + 1] = kept;
  }
  graph.neighbours.resize(to_size(kept));
  return graph;
}

/// Two signatures that agree by chance make the order a little worse, and never wrong.
reduced_graph::reduced_graph(const adjacency& whole) : whole_(whole) {
  const std::int32_t n = whole.size();
  const auto dense_degree = static_cast<std::size_t>(std::max(16.0, 10 * std::sqrt(n)));
  const list<std::uint64_t> signatures = signatures_of(whole);
  auto merged = index_list::filled(n, set_aside);
  index_list leaders;
  index_list weights;
  for (std::int32_t v = 0; v < n; ++v) {
    if (merged[v] != set_aside || whole.of(v).size() > dense_degree) continue;
    merged[v] = leaders.count();
    leaders.push_back(v);
    weights.push_back(1);
    for (const std::int32_t other : whole.of(v)) {
      if (other < v || signatures[other] != signatures[v] || merged[other] != set_aside) continue;
      merged[other] = merged[v];
      ++weights.back();
    }
  }
  if (leaders.count() > n - n / 10 && std::ranges::count(merged, set_aside) == 0) return;

  index_list offsets{0};
  index_list columns;
  for (const std::int32_t v : leaders) {
    for (const std::int32_t other : whole.of(v))
      if (other < v && merged[other] != set_aside && leaders[merged[other]] == other)
        columns.push_back(merged[other]);
    offsets.push_back(columns.count());
  }
  reduced_ = graph_of({offsets, columns}, counting_up(leaders.count()));
  merged_ = std::move(merged);
  weights_ = std::move(weights);
}

index_list reduced_graph::expanded(const index_list& order) const {
  if (merged_.empty()) return order;
  const index_list places = inverse_of(order);
  return order_by(merged_.count(), order.count() + 1, [&](std::int32_t v) {
    return merged_[v] == set_aside ? order.count() : places[merged_[v]];
  });
}

}  // namespace clsolve::detail
