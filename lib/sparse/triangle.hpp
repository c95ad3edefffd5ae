#pragma once

#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"
#include "sparse/schedule.hpp"

namespace clsolve::detail {

/// Where a pattern's entries are in the caller's values, as `origin` in sources.cl.
struct value_map {
  value_map(executor& exec, const pattern& a)
      : diagonals(device_copy(exec, a.diagonals)),
        sources(device_copy(exec, a.sources)),
        duplicates(device_copy(exec, a.duplicates)) {}

  argument arguments() const { return {diagonals, sources, duplicates}; }
  extent bytes() const { return bytes_of(diagonals) + bytes_of(sources) + bytes_of(duplicates); }

  device_array diagonals;
  device_array sources;
  device_array duplicates;
};

/// The off-diagonal entries of one triangle on the device, with its schedule.
class sparse_triangle {
 public:
  sparse_triangle(executor& exec, element_type type, const pattern& a, bool upper);

  bool upper() const { return upper_; }
  const matrix_ref& values() const { return values_.ref(); }
  extent bytes() const;
  /// The largest `task::longest` of its schedule.
  extent longest_row() const { return longest_row_; }
  /// The arrays of `triangle` in triangle.cl.
  argument arguments() const { return {order_, slots_, starts_, columns_, values_}; }
  /// Reads back the triangle and the diagonal, and waits. The sources are positions in `values()`.
  pattern read_pattern(const executor& exec) const;

  /// Takes its values from `from`, and the diagonal's too unless `diagonal` is null.
  void gather(executor& exec, const value_map& map, const matrix_ref& from, cl_mem diagonal) const;

  /// Solves (T + D) x = b, where b may be x. A null `diagonal` means D = I.
  void solve(executor& exec, cl_mem diagonal, const matrix_ref& b, const matrix_ref& x) const;

  /// Runs a kernel over the schedule. Its arguments are the tasks, a `schedule`, this triangle, and
  /// `more`.
  template <class... More>
  void run(executor& exec, const program_key& key, std::string_view kernel,
           const More&... more) const {
    for (const planned_launch& l : launches_)
      launch(exec, key, kernel, {.x = l.groups, .work = l.how == dealing::by_position ? l.work : 0},
             {{tasks_, needs_, progress_},
              l.first_task,
              l.end_task,
              static_cast<int>(l.how),
              exec.profile().wait_limit,
              arguments(),
              more...});
  }

  /// Runs a kernel with a group for each task, in no order. Its arguments are the tasks, this
  /// triangle, and `more`.
  template <class... More>
  void run_unordered(executor& exec, const program_key& key, std::string_view kernel,
                     const More&... more) const {
    launch(exec, key, kernel, {task_count_}, {tasks_, arguments(), more...});
  }

 private:
  void upload_schedule(executor& exec, const schedule& plan, const pattern& a);

  bool upper_;
  extent task_count_ = 0;
  extent longest_row_ = 0;
  std::vector<planned_launch> launches_;
  /// The most work that one of them has.
  double heaviest_ = 1;
  device_array tasks_;
  device_array needs_;
  device_array progress_;
  device_array order_;
  device_array slots_;
  device_array starts_;
  device_array columns_;
  device_array values_;
};

}  // namespace clsolve::detail
