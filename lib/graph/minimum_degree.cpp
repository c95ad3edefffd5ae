#include "core/fail.hpp"
#include "graph/moduli.hpp"

#include <amd.h>

#include <array>

namespace clsolve::detail {

fill_reducing_order minimum_degree(const moduli& a) {
  if (a.columns.empty()) return {preparation(a.size()), 0};
  auto order = index_list::filled(a.size());
  std::array<double, AMD_INFO> info{};
  // It orders the pattern of A plus its transpose, so rows serve as columns.
  if (amd_order(a.size(), a.offsets.data(), a.columns.data(), order.data(), nullptr, info.data()) <
      0) {
    // AMD gives the same status when its workspace would be too long for its indices.
    if (1.2 * info[AMD_NZ_A_PLUS_AT] + 7.0 * a.size() >= static_cast<double>(max_index))
      fail(error_code::out_of_memory,
           "the matrix has too many entries for the minimum degree ordering");
    fail(error_code::out_of_memory, "the host ran out of memory in the minimum degree ordering");
  }
  return {symmetric_order(order), info[AMD_NMULTSUBS_LU]};
}

}  // namespace clsolve::detail
