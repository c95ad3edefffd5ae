#include "core/fail.hpp"
#include "graph/fill_order.hpp"
#include "graph/moduli.hpp"

namespace clsolve::detail {

index_list order_of_graph(const node_graph& whole, ordering chosen) {
  const adjacency& graph = whole.graph();
  switch (chosen) {
    case ordering::natural: return counting_up(whole.vertices());
    case ordering::multicolour:
      return whole.expanded(multicolour(graph.offsets, graph.neighbours).row_order());
    case ordering::reverse_cuthill_mckee:
      return whole.expanded(reverse_cuthill_mckee(moduli{graph.offsets, graph.neighbours,
                                                         list<double>(graph.neighbours.size()), 0})
                                .row_order());
    case ordering::minimum_degree: return whole.expanded(minimum_degree(graph));
    case ordering::nested_dissection: return dissected_order(whole, core_graph(whole));
  }
  fail(error_code::invalid_argument, "there is no such ordering");
}

index_list dissected_order(const node_graph& whole, const core_graph& core) {
  return whole.expanded(core.expanded(nested_dissection(core.graph(), core.weights())));
}

index_list order_of_pattern(const read_entries& a, ordering chosen) {
  const index_list same = counting_up(a.size());
  const adjacency sorted = transposed_pattern(a, same);
  return order_of_graph(node_graph(graph_of({sorted.offsets, sorted.neighbours}, same)), chosen);
}

}  // namespace clsolve::detail
