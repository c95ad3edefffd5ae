#include "graph/pivot_preparation.hpp"

#include "graph/fill_order.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clsolve::detail {
namespace {

/// The logarithm of the least diagonal entry that can be a pivot alone, beside entries of about 1.
constexpr double weakest_pivot = -7;

/// Pairs the neighbours in a cycle of the matching. In an odd one, the vertex with the largest
/// diagonal entry is left over.
void pair_up(index_list& cycle, const list<double>& diagonal, index_list& awaited) {
  const auto wait_if_weak = [&](std::int32_t v, std::int32_t other) {
    if (diagonal[v] < weakest_pivot) awaited[v] = other;
  };
  if (cycle.size() % 2 == 1) {
    std::ranges::rotate(cycle, std::ranges::max_element(cycle, {}, [&](std::int32_t v) {
                                 return diagonal[v];
                               }) + 1);
    if (cycle.size() > 1) wait_if_weak(cycle.back(), cycle.front());
  }
  for (std::int32_t k = 0; k + 1 < cycle.count(); k += 2) {
    wait_if_weak(cycle[k], cycle[k + 1]);
    wait_if_weak(cycle[k + 1], cycle[k]);
  }
}

}  // namespace

index_list pivot_partners::delayed(const index_list& order) const {
  const index_list places = inverse_of(order);
  return order_by(order.count(), 4 * extent{order.count()}, [&](std::int32_t v) {
    extent key = 4 * extent{places[v]};
    const std::int32_t first = awaited_[v];
    if (first < 0) return key;
    key = std::max(key, 4 * extent{places[first]} + (is_tied(v) ? 1 : 2));
    const std::int32_t second = awaited_[first];
    return second < 0 || second == v ? key : std::max(key, 4 * extent{places[second]} + 3);
  });
}

std::optional<index_list> pivot_partners::order_as_pairs(const node_graph& graph,
                                                         ordering chosen) const {
  if (empty()) return std::nullopt;
  index_list firsts;
  auto numbers = index_list::filled(graph.vertices());
  for (std::int32_t v = 0; v < graph.vertices(); ++v) {
    const bool is_second = is_tied(v) && awaited_[v] < v;
    numbers[v] = is_second ? numbers[awaited_[v]] : firsts.count();
    if (!is_second) firsts.push_back(v);
  }
  if (10 * extent{firsts.count()} >= 9 * extent{graph.vertices()}) return std::nullopt;

  adjacency pairs;
  auto seen_by = index_list::filled(firsts.count(), -1);
  for (const std::int32_t first : firsts) {
    const std::int32_t own = seen_by[numbers[first]] = numbers[first];
    const auto link_to = [&](std::int32_t node) {
      for (const std::int32_t w : graph.members(node))
        if (std::exchange(seen_by[numbers[w]], own) != own) pairs.neighbours.push_back(numbers[w]);
    };
    for (const std::int32_t v : {first, is_tied(first) ? awaited_[first] : first}) {
      link_to(graph.node_of(v));
      std::ranges::for_each(graph.graph().of(graph.node_of(v)), link_to);
    }
    std::sort(pairs.neighbours.begin() + pairs.offsets.back(), pairs.neighbours.end());
    pairs.offsets.push_back(pairs.neighbours.count());
  }
  index_list order;
  for (const std::int32_t number : order_of_graph(node_graph(std::move(pairs)), chosen)) {
    order.push_back(firsts[number]);
    if (is_tied(firsts[number])) order.push_back(awaited_[firsts[number]]);
  }
  return order;
}

preparation symmetric_scaling(const preparation& by) {
  std::vector<double> scales = by.column_scales();
  for (std::size_t i = 0; i < scales.size(); ++i) {
    double& scale = scales[to_size(by.row_order()[i])];
    scale = std::ldexp(1.0, (std::ilogb(scale) + std::ilogb(by.row_scales()[i])) / 2);
  }
  return preparation({by.column_order(), by.column_order(), scales, scales});
}

pivot_preparation symmetric_matching(const moduli& a, const preparation& matching) {
  preparation scaled = symmetric_scaling(matching);
  auto diagonal = list<double>::filled(a.size(), -HUGE_VAL);
  a.for_each([&](std::int32_t i, std::int32_t j, double log) {
    if (i == j) diagonal[i] = log + 2 * std::ilogb(scaled.row_scales()[to_size(i)]);
  });

  auto awaited = index_list::filled(a.size(), -1);
  index_list next = matching.row_order();
  index_list cycle;
  for (std::int32_t start = 0; start < a.size(); ++start) {
    cycle.clear();
    for (std::int32_t v = start; next[v] >= 0; v = std::exchange(next[v], -1)) cycle.push_back(v);
    pair_up(cycle, diagonal, awaited);
  }
  if (std::ranges::count(awaited, -1) == a.size()) awaited.clear();
  return {std::move(scaled), pivot_partners(std::move(awaited))};
}

}  // namespace clsolve::detail
