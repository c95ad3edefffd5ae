#pragma once

#include "runtime/launch.hpp"
#include "runtime/transfer.hpp"
#include "sparse/schedule.hpp"

namespace clsolve::detail {

/// Where a pattern's entries are in the caller's values, as `origin` in sources.cl.
struct value_map {
  device_array diagonals;
  device_array sources = {};
  device_array duplicates = {};

  argument arguments() const { return {diagonals, sources, duplicates}; }
  extent bytes() const { return bytes_of(diagonals) + bytes_of(sources) + bytes_of(duplicates); }
};

/// The pattern of `triangle` in triangle.cl.
struct triangle_arrays {
  device_array order;
  device_array slots;
  device_array starts;
  device_array columns;
  /// The slot of each column, if the schedule `solves_by_slot`.
  device_array column_slots = {};
};

class compact_triangle;

/// The off-diagonal entries of one triangle on the device, with its schedule.
class sparse_triangle {
 public:
  /// `needs` is called only for a schedule that runs in one launch, and gives its `needs_of`.
  sparse_triangle(executor& exec, element_type type, bool upper, const schedule& plan,
                  triangle_arrays arrays, const std::function<index_list()>& needs, int area = 1);

  bool upper() const { return upper_; }
  const matrix_ref& values() const { return values_.ref(); }
  extent bytes() const;
  /// The largest `task::longest` of its schedule.
  extent longest_row() const { return longest_row_; }
  /// The arrays of `triangle` in triangle.cl.
  argument arguments() const {
    return {arrays_.order, arrays_.slots, arrays_.starts, arrays_.columns, values_};
  }
  /// Reads back the triangle and the diagonal, and waits. The sources are positions in `values()`.
  pattern read_pattern(const executor& exec) const;

  /// Takes its values from `from`, and the diagonal's too unless `diagonal` is null.
  void gather(executor& exec, const value_map& map, const matrix_ref& from, cl_mem diagonal) const;
  /// Makes `pivots`, which must outlive it, the D of its solves in place of I. Call it again when
  /// they change; only the first call allocates.
  void use_diagonal(executor& exec, const matrix_ref& pivots);

  /// Solves (T + D) x = b, where b may be x, or the system of a `compact` copy in its place.
  void solve(executor& exec, const matrix_ref& b, const matrix_ref& x,
             const compact_triangle* compact = nullptr) const;
  /// Whether a solve puts its vectors in the order of the slots, and the pattern that it reads.
  bool solves_by_slot() const { return !arrays_.column_slots.ref().empty(); }
  csr_ref solved_pattern() const;

  /// Runs a solve of another kind over the schedule. Its arguments are the tasks, a `schedule`,
  /// this triangle, whether it is upper, and `more`.
  template <class... More>
  void substitute(executor& exec, const program_key& key, std::string_view kernel,
                  const More&... more) const {
    run(exec, key, kernel, &stage::solve_barriers, arguments(), upper_, more...);
  }

  /// Runs a factorization over the schedule. Its arguments are the tasks, a `schedule`, this
  /// triangle, and `more`.
  template <class... More>
  void factor(executor& exec, const program_key& key, std::string_view kernel,
              const More&... more) const {
    run(exec, key, kernel, &stage::factor_barriers, arguments(), more...);
  }

  /// Runs a kernel with a group for each task, in no order. Its arguments are the tasks, this
  /// triangle, and `more`.
  template <class... More>
  void run_unordered(executor& exec, const program_key& key, std::string_view kernel,
                     const More&... more) const {
    launch(exec, key, kernel, {task_count_}, {tasks_, arguments(), more...});
  }

 private:
  template <class... More>
  void run(executor& exec, const program_key& key, std::string_view kernel,
           extent stage::* barriers, const More&... more) const {
    for (const planned_launch& l : launches_)
      launch(exec, key, kernel,
             {.x = l.groups,
              .work = l.how == dealing::by_position ? l.work : 0,
              .barriers = l.how == dealing::leftovers ? 0 : l.*barriers},
             {{tasks_, needs_, progress_},
              l.first_task,
              l.end_task,
              static_cast<int>(l.how),
              exec.profile().wait_limit,
              more...});
  }

  void solve_columns(executor& exec, const matrix_ref& b, const matrix_ref& x,
                     const compact_triangle* compact) const;

  bool upper_;
  extent task_count_;
  extent longest_row_ = 0;
  std::vector<planned_launch> launches_;
  /// The most work that one of them has.
  double heaviest_ = 1;
  device_array tasks_;
  device_array needs_;
  device_array progress_;
  triangle_arrays arrays_;
  device_array values_;
  /// Null, the caller's pivots, or their copy by slot.
  cl_mem diagonal_ = nullptr;
  device_array pivots_by_slot_;
};

}  // namespace clsolve::detail
