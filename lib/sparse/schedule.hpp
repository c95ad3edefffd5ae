#pragma once

#include "codegen/sparse_families.hpp"
#include "sparse/pattern.hpp"

namespace clsolve::detail {

/// The rows that one work-group takes at a time, as `task` in triangle.cl. In the CPU shape they
/// are consecutive and are solved in turn. In the GPU shape they are independent of each other.
struct task {
  std::int32_t first_slot;
  std::int32_t end_slot;
  /// The work-items that share a row.
  std::int32_t team;
  /// The most entries that one of its rows has in the triangle or (CPU shape) above the diagonal.
  std::int32_t longest;
};

/// One launch. A single group runs its tasks in order; several groups mean independent tasks.
struct stage {
  extent first_task;
  extent end_task;
  extent groups;
  /// As the profile's `launch_work` counts it, for a factorization, which is more than for a solve.
  double work;
  /// GPU shape: the most barriers that one group passes, in a solve and in a factorization.
  extent solve_barriers = 0;
  extent factor_barriers = 0;
};

/// An order in which the rows of a triangle can be solved or factored.
struct schedule {
  /// The row in each slot. Empty in the CPU shape, where each row is in its own.
  index_list order;
  /// Each needs only earlier ones.
  list<task> tasks;
  std::vector<stage> stages;
  /// GPU shape only.
  std::int32_t levels = 0;

  std::int32_t row(std::int32_t slot) const { return order.empty() ? slot : order[slot]; }
  /// Whether a solve should first put its vectors in the order of the slots. That takes two
  /// launches. With few levels each has so many of the rows that accesses nearly coalesce anyway.
  bool solves_by_slot() const { return levels > 32; }
};

/// Each entry is a block of `area` values.
schedule make_schedule(const pattern& a, bool upper, const kernel_target& target, int area = 1);

/// GPU shape: the least team for a row with this many entries on its longer side.
int team_for_row(const kernel_target& target, extent entries);

/// GPU shape: the rows of one level that need one size of team.
struct row_class {
  std::int32_t level;
  std::int32_t team;
  std::int32_t rows;
  /// The most entries that one has in the triangle.
  std::int32_t longest;
};

/// The schedule, without its order, for rows that go by level and then by team, largest first.
schedule schedule_of(std::span<const row_class> classes, const kernel_target& target);

struct planned_launch : stage {
  dealing how;
};

/// With the profile's `one_launch`, runs of stages are joined into launches by tickets.
std::vector<planned_launch> launches_for(const schedule& plan, const kernel_target& target);

/// The tasks that each task needs, in one list: for task t, positions `list[t]` to `list[t + 1]`.
index_list needs_of(const schedule& plan, const pattern& a, bool upper);

}  // namespace clsolve::detail
