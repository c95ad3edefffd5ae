#pragma once

#include <clsolve/device.hpp>

#include "sparse/pattern.hpp"

namespace clsolve::detail {

/// One launch: `parts` parts of a schedule from `first` on.
struct stage {
  extent first;
  extent parts;
  /// The most rows in one of its parts.
  extent widest;
};

/// An order in which the rows of a triangle can be solved, cut into launches.
///
/// In the CPU shape a part is a task whose rows are solved in turn, and the parts of a stage are
/// independent. In the GPU shape a part is a level of independent rows, and the parts of a stage
/// follow each other. See schedule.cl.
struct schedule {
  /// The row in each slot.
  index_list order;
  /// Part p is slots `bounds[p]` to `bounds[p + 1]`.
  index_list bounds;
  std::vector<stage> stages;
};

/// `team` is the number of work-items that share a row in the GPU shape.
schedule make_schedule(const pattern& a, bool upper, const device_profile& profile, extent team);

}  // namespace clsolve::detail
