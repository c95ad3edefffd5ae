#include "core/fail.hpp"
#include "graph/fill_order.hpp"

#include <amd.h>

#include <array>

namespace clsolve::detail {

index_list minimum_degree(const adjacency& graph) {
  index_list order = counting_up(graph.size());
  if (graph.neighbours.empty()) return order;
  std::array<double, AMD_INFO> info{};
  if (amd_order(graph.size(), graph.offsets.data(), graph.neighbours.data(), order.data(), nullptr,
                info.data()) < 0) {
    // AMD gives the same status when its workspace would be too long for its indices.
    if (1.2 * info[AMD_NZ_A_PLUS_AT] + 7.0 * graph.size() >= static_cast<double>(max_index))
      fail(error_code::out_of_memory,
           "the matrix has too many entries for the minimum degree ordering");
    fail(error_code::out_of_memory, "the host ran out of memory in the minimum degree ordering");
  }
  return order;
}

}  // namespace clsolve::detail
