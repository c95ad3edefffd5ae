#include "core/fail.hpp"
#include "graph/fill_order.hpp"
#include "graph/moduli.hpp"

namespace clsolve::detail {

index_list order_of_graph(const adjacency& graph, ordering chosen) {
  switch (chosen) {
    case ordering::natural: return counting_up(graph.size());
    case ordering::multicolour: return multicolour(graph.offsets, graph.neighbours).row_order();
    case ordering::reverse_cuthill_mckee:
      return reverse_cuthill_mckee(
                 moduli{graph.offsets, graph.neighbours, list<double>(graph.neighbours.size()), 0})
          .row_order();
    case ordering::minimum_degree:
    case ordering::nested_dissection: return reduced_order(reduced_graph(graph), chosen);
  }
  fail(error_code::invalid_argument, "there is no such ordering");
}

index_list reduced_order(const reduced_graph& reduced, ordering chosen) {
  return reduced.expanded(chosen == ordering::minimum_degree
                              ? minimum_degree(reduced.graph())
                              : nested_dissection(reduced.graph(), reduced.weights()));
}

index_list order_of_pattern(const read_entries& a, ordering chosen) {
  return order_of_graph(graph_of(a, counting_up(a.size())), chosen);
}

}  // namespace clsolve::detail
