#include "direct/heap_plan.hpp"

#include "codegen/direct_families.hpp"

namespace clsolve::detail {

extent heap_plan::allocate(extent size) {
  if (size == 0) return 0;
  const auto fitting = by_size_.lower_bound({size, std::numeric_limits<extent>::min()});
  if (fitting == by_size_.end()) return grow(size);
  const extent spare = fitting->first - size;
  const extent address = -fitting->second;
  remove_hole(address);
  if (spare > 0) add_hole(address, spare);
  return address + spare;
}

/// A hole at the end of the last buffer becomes part of the new block.
extent heap_plan::grow(extent size) {
  const extent start = extent{sizes_.count() - 1} << heap_buffer_shift;
  const extent end = start + sizes_.back();
  const bool has_hole = !holes_.empty() && holes_.rbegin()->first + holes_.rbegin()->second == end;
  const extent address = has_hole ? holes_.rbegin()->first : end;
  if (address > start && address - start + size > largest_buffer_) {
    sizes_.push_back(0);
    return grow(size);
  }
  if (has_hole) remove_hole(address);
  sizes_.back() = address - start + size;
  return address;
}

void heap_plan::release(extent address, extent size) {
  if (size == 0) return;
  if (const auto after = holes_.find(address + size); after != holes_.end()) {
    size += after->second;
    remove_hole(after->first);
  }
  if (auto before = holes_.lower_bound(address); before != holes_.begin()) {
    --before;
    if (before->first + before->second == address) {
      size += before->second;
      address = before->first;
      remove_hole(address);
    }
  }
  add_hole(address, size);
}

void heap_plan::add_hole(extent address, extent size) {
  holes_.emplace(address, size);
  by_size_.emplace(size, -address);
}

void heap_plan::remove_hole(extent address) {
  by_size_.erase({holes_.at(address), -address});
  holes_.erase(address);
}

}  // namespace clsolve::detail
