#pragma once

#include "core/list.hpp"

#include <algorithm>
#include <numeric>

namespace clsolve::detail {

/// Union-find. A group is named by its least member.
class groups {
 public:
  explicit groups(extent count) : parent_(index_list::filled(count)) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  std::int32_t group_of(extent member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return static_cast<std::int32_t>(member);
  }

  void join(extent one, extent other) {
    const std::int32_t first = group_of(one);
    const std::int32_t second = group_of(other);
    parent_[std::max(first, second)] = std::min(first, second);
  }

  /// The group of each member.
  index_list take() {
    for (std::int32_t& parent : parent_) parent = parent_[parent];
    return std::move(parent_);
  }

 private:
  index_list parent_;
};

}  // namespace clsolve::detail
