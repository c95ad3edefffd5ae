#pragma once

#include "direct/front_stages.hpp"

namespace clsolve::detail {

/// A front, as the kernels read it.
struct front_record {
  /// Addresses in the heap. `staging` is where the CPU shape packs a panel.
  extent factor = 0;
  extent contribution = 0;
  extent staging = 0;
  std::int32_t first = 0;
  std::int32_t pivots = 0;
  std::int32_t order = 0;
  /// Where its rows below the pivots start, in the lists that have those of all fronts.
  std::int32_t rows = 0;
  /// Its first child and its next sibling, or -1.
  std::int32_t child = -1;
  std::int32_t sibling = -1;
  /// Its first slot among a solve's unknowns.
  std::int32_t slots = 0;
  /// GPU shape: where its rows start in `gather_starts`.
  std::int32_t gathers = 0;
};

/// With all but the addresses, the slots and the lists' starts.
list<front_record> records_of(const front_tree& tree);
/// The other way, but with no order.
front_tree tree_of(const list<front_record>& fronts);

struct front_memory {
  /// In elements.
  list<extent> buffer_sizes;
  /// CPU shape: the address of the cores' rooms for their subtrees, and the size of each.
  extent rooms = 0;
  extent room_each = 0;
};

/// Gives the records their addresses. A contribution may lie where a later front's factor will.
front_memory plan_memory(list<front_record>& fronts, const front_stages& stages, int sides,
                         const kernel_target& target, extent largest_buffer);

}  // namespace clsolve::detail
