#pragma once

#include "codegen/family.hpp"
#include "graph/front_tree.hpp"

namespace clsolve::detail {

/// Consecutive fronts, of which the last is the root.
struct subtree {
  std::int32_t first;
  std::int32_t root;
  double work;
};

/// When each front is worked on. First come the subtrees, each of which is one task. Then come the
/// other fronts, in batches whose members do not depend on each other.
struct front_stages {
  /// The largest first. The GPU shape has none.
  list<subtree> subtrees;
  list<index_list> batches;
};

front_stages factorization_stages(const front_tree& tree, int sides, const kernel_target& target);
/// With the same subtrees, but a batch for each depth.
front_stages search_stages(const front_tree& tree, int sides, const kernel_target& target);
front_stages solve_stages(const front_tree& tree, const kernel_target& target);

/// Of a launch: `kernel` is its name, and `panel` the panel or span of pivots that it is about.
struct front_launch {
  const char* kernel;
  int stage = 0;
  extent panel = 0;
  /// As in `grid`.
  extent barriers = 0;
  double work = 0;
  extent first_task = 0;
  extent tasks = 0;
};

/// The launches of a factorization or a solve. A task is four numbers: its front, a range, a side.
struct front_schedule {
  index_list tasks;
  std::vector<front_launch> launches;

  /// Starts a launch. One that gets no task is dropped.
  void open(front_launch launch) {
    if (!launches.empty() && launches.back().tasks == 0) launches.pop_back();
    launch.first_task = std::ssize(tasks) / 4;
    launches.push_back(launch);
  }
  void add(std::int32_t front, extent from, extent to, int side, double work) {
    tasks.insert(tasks.end(),
                 {front, static_cast<std::int32_t>(from), static_cast<std::int32_t>(to), side});
    ++launches.back().tasks;
    launches.back().work += work;
  }
  /// Tasks of at most `size` each, for the range `from` to `to`.
  void add_pieces(std::int32_t front, extent from, extent to, extent size, int side,
                  double work_each) {
    for (; from < to; from += size) {
      const extent end = std::min(from + size, to);
      add(front, from, end, side, work_each * static_cast<double>(end - from));
    }
  }
};

front_schedule factorization_schedule(const front_tree& tree, const front_stages& stages, int sides,
                                      const kernel_target& target);

/// `forward` and `backward` index the one list of tasks.
struct solve_schedule {
  index_list tasks;
  std::vector<front_launch> forward;
  std::vector<front_launch> backward;
};
solve_schedule solve_schedule_for(const front_tree& tree, const front_stages& stages,
                                  const kernel_target& target);

}  // namespace clsolve::detail
