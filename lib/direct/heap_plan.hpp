#pragma once

#include "core/list.hpp"

#include <map>
#include <set>

namespace clsolve::detail {

/// Hands out addresses in a heap of several buffers, before any of them exists. Sizes count
/// elements, and addresses are as in front.cl.
class heap_plan {
 public:
  explicit heap_plan(extent largest_buffer) : largest_buffer_(largest_buffer) {}

  /// Takes the end of the smallest hole that fits, or else makes the heap longer.
  extent allocate(extent size);
  void release(extent address, extent size);

  /// There may be more of them, or larger ones, than a device takes.
  const list<extent>& buffer_sizes() const { return sizes_; }

 private:
  extent grow(extent size);
  void add_hole(extent address, extent size);
  void remove_hole(extent address);

  extent largest_buffer_;
  list<extent> sizes_{0};
  /// The size of the hole at each address, and the same sorted by size and then highest first.
  std::map<extent, extent> holes_;
  std::set<std::pair<extent, extent>> by_size_;
};

}  // namespace clsolve::detail
