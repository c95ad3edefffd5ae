#include "graph/moduli.hpp"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/cuthill_mckee_ordering.hpp>

#include <algorithm>

namespace clsolve::detail {
namespace {

using vertex = std::uint32_t;
using edge = std::pair<vertex, vertex>;
using boost_graph =
    boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                       boost::no_property, vertex, std::size_t>;

/// The pattern of A plus its transpose, without the diagonal, with each edge both ways.
boost_graph graph_of(const moduli& a) {
  std::vector<edge> edges;
  for (std::int32_t i = 0; i < a.size(); ++i) {
    for (const std::int32_t j : a.columns.range(a.offsets[i], a.offsets[i + 1])) {
      if (j == i) continue;
      edges.emplace_back(i, j);
      if (!std::ranges::binary_search(a.columns.range(a.offsets[j], a.offsets[j + 1]), i))
        edges.emplace_back(j, i);
    }
  }
  return {boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
          static_cast<vertex>(a.size())};
}

}  // namespace

/// Each component gets a graph of its own, because Boost's search for a starting vertex passes over
/// the whole graph for every component.
preparation reverse_cuthill_mckee(const moduli& a) {
  const boost_graph whole = graph_of(a);
  constexpr vertex unseen = std::numeric_limits<vertex>::max();
  std::vector places(to_size(a.size()), unseen);
  std::vector<std::int32_t> order;
  for (vertex root = 0; root < places.size(); ++root) {
    if (places[root] != unseen) continue;
    places[root] = 0;
    std::vector<vertex> members{root};
    std::vector<edge> edges;
    for (vertex k = 0; k < members.size(); ++k) {
      for (const vertex next : boost::make_iterator_range(adjacent_vertices(members[k], whole))) {
        if (places[next] == unseen) {
          places[next] = static_cast<vertex>(members.size());
          members.push_back(next);
        }
        edges.emplace_back(k, places[next]);
      }
    }
    const boost_graph component(boost::edges_are_sorted, edges.begin(), edges.end(),
                                static_cast<vertex>(members.size()));
    std::vector<vertex> reversed(members.size());
    boost::cuthill_mckee_ordering(component, reversed.rbegin());
    for (const vertex k : reversed) order.push_back(static_cast<std::int32_t>(members[k]));
  }
  return symmetric_order(order);
}

}  // namespace clsolve::detail
