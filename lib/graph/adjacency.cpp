#include "graph/adjacency.hpp"

#include "core/fail.hpp"
#include "core/parallel.hpp"

#include <algorithm>
#include <numeric>

namespace clsolve::detail {
namespace {

/// The first vertex with the same row as each, among those whose row has its own diagonal entry.
index_list leaders_of(const read_entries& a, const index_list& rows) {
  auto hashes = list<std::uint64_t>::filled(a.size());
  over_rows(a.offsets, [&](std::int32_t v) {
    std::uint64_t sum = 0;
    for (const std::int32_t j : a.of(rows[v])) {
      const std::uint64_t spread = (static_cast<std::uint64_t>(j) + 1) * 0x9e3779b97f4a7c15U;
      sum += spread ^ (spread >> 29U);
    }
    hashes[v] = sum;
  });
  index_list leaders = counting_up(a.size());
  over_rows(a.offsets, [&](std::int32_t v) {
    const std::span<const std::int32_t> own = a.of(rows[v]);
    const auto diagonal = std::ranges::lower_bound(own, v);
    if (diagonal == own.end() || *diagonal != v) return;
    leaders[v] = *std::find_if(own.begin(), diagonal, [&](std::int32_t other) {
      return hashes[other] == hashes[v] && std::ranges::equal(a.of(rows[other]), own);
    });
  });
  return leaders;
}

}  // namespace

adjacency transposed_pattern(const read_entries& a, const index_list& rows) {
  adjacency t{index_list::filled(a.size() + 1), {}};
  a.for_each([&](std::int32_t /*row*/, std::int32_t j, std::int32_t /*e*/) { ++t.offsets[j]; });
  std::partial_sum(t.offsets.begin(), t.offsets.end(), t.offsets.begin());
  t.neighbours = index_list::filled(t.offsets.back());
  for (std::int32_t v = a.size() - 1; v >= 0; --v)
    for (const std::int32_t j : a.of(rows[v]))
      if (!a.only_lower || j <= rows[v]) t.neighbours[--t.offsets[j]] = v;
  return t;
}

adjacency graph_of(const read_entries& a, const index_list& rows) {
  const std::int32_t n = a.size();
  const adjacency transposed = transposed_pattern(a, rows);
  adjacency graph;
  graph.offsets.reserve(to_size(n) + 1);
  graph.neighbours = with_room_for<std::int32_t>(transposed.neighbours.size());
  index_list both;
  for (std::int32_t v = 0; v < n; ++v) {
    const std::span<const std::int32_t> row = a.of(rows[v]);
    const std::span<const std::int32_t> column = transposed.of(v);
    both.resize(row.size() + column.size());
    const auto end =
        std::unique(both.begin(), std::ranges::set_union(row, column, both.begin()).out);
    graph.neighbours.insert(graph.neighbours.end(), both.begin(),
                            std::remove(both.begin(), end, v));
    if (std::ssize(graph.neighbours) > max_index)
      fail(error_code::out_of_memory, "the matrix has too many entries to be ordered");
    graph.offsets.push_back(graph.neighbours.count());
  }
  return graph;
}

node_graph::node_graph(adjacency of_vertices)
    : graph_(std::move(of_vertices)),
      nodes_(counting_up(graph_.size())),
      members_(nodes_),
      starts_(counting_up(graph_.size() + 1)) {}

/// A column of a node's may have entries that the others lack. The graph gives them to all, which
/// adds a little fill.
node_graph::node_graph(const read_entries& a, const index_list& rows) {
  const index_list leaders = leaders_of(a, rows);
  nodes_ = leaders;
  std::int32_t count = 0;
  for (std::int32_t v = 0; v < a.size(); ++v)
    nodes_[v] = leaders[v] == v ? count++ : nodes_[leaders[v]];
  if (count >= a.size() - a.size() / 10) {
    *this = node_graph(graph_of(a, rows));
    return;
  }
  members_ = order_by(a.size(), count, [&](std::int32_t v) { return nodes_[v]; });
  starts_ = index_list::filled(count + 1);
  for (const std::int32_t node : nodes_) ++starts_[node + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());

  index_list offsets{0};
  index_list columns = with_room_for<std::int32_t>(a.columns.size());
  auto seen_by = index_list::filled(count, -1);
  for (std::int32_t node = 0; node < count; ++node) {
    for (const std::int32_t j : a.of(rows[members(node).front()]))
      if (std::exchange(seen_by[nodes_[j]], node) != node) columns.push_back(nodes_[j]);
    const std::span own(columns.begin() + offsets.back(), columns.end());
    if (!std::ranges::is_sorted(own)) std::ranges::sort(own);
    offsets.push_back(columns.count());
  }
  graph_ = graph_of({offsets, columns}, counting_up(count));
}

index_list node_graph::expanded(const index_list& order) const {
  index_list vertices;
  vertices.reserve(nodes_.size());
  for (const std::int32_t node : order)
    std::ranges::copy(members(node), std::back_inserter(vertices));
  return vertices;
}

}  // namespace clsolve::detail
