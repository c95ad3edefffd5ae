#include "sparse/triangle.hpp"

#include "blas/vector.hpp"
#include "sparse/compact_triangle.hpp"

namespace clsolve::detail {

sparse_triangle::sparse_triangle(executor& exec, element_type type, bool upper,
                                 const schedule& plan, triangle_arrays arrays,
                                 const std::function<index_list()>& needs, int area)
    : upper_(upper),
      task_count_(plan.tasks.count()),
      launches_(launches_for(plan, exec.target(type))),
      tasks_(exec, element_type::int32, task_count_ * extent{sizeof(task) / sizeof(std::int32_t)},
             plan.tasks.data()),
      arrays_(std::move(arrays)),
      values_(exec, type, arrays_.columns.ref().rows * area) {
  for (const task& rows : plan.tasks) longest_row_ = std::max<extent>(longest_row_, rows.longest);
  for (const planned_launch& l : launches_) heaviest_ = std::max(heaviest_, l.work);
  if (std::ranges::count(launches_, dealing::by_ticket, &planned_launch::how) == 0) return;
  needs_ = device_copy(exec, needs());
  progress_ = device_copy(exec, index_list::filled(progress_word::first_done + task_count_));
}

extent sparse_triangle::bytes() const {
  extent total = 0;
  for (const device_array* array :
       {&tasks_, &needs_, &progress_, &arrays_.order, &arrays_.slots, &arrays_.starts,
        &arrays_.columns, &arrays_.column_slots, &values_, &pivots_by_slot_})
    total += bytes_of(*array);
  return total;
}

pattern sparse_triangle::read_pattern(const executor& exec) const {
  const index_list slots = download<std::int32_t>(exec, arrays_.slots.ref());
  const index_list starts = download<std::int32_t>(exec, arrays_.starts.ref());
  const index_list columns = download<std::int32_t>(exec, arrays_.columns.ref());
  pattern a;
  for (std::int32_t row = 0; row + 1 < starts.count(); ++row) {
    const std::int32_t slot = slots.empty() ? row : slots[row];
    if (upper_) a.add(row, pattern::no_source);
    for (std::int32_t e = starts[slot]; e < starts[slot + 1]; ++e) a.add(columns[e], e);
    if (!upper_) a.add(row, pattern::no_source);
    a.end_row();
  }
  return a;
}

void sparse_triangle::gather(executor& exec, const value_map& map, const matrix_ref& from,
                             cl_mem diagonal) const {
  run_unordered(exec, {families::gather, from.type}, "gather", upper_, map.arguments(),
                argument::array(from), diagonal);
}

void sparse_triangle::use_diagonal(executor& exec, const matrix_ref& pivots) {
  diagonal_ = pivots.memory;
  if (!solves_by_slot()) return;
  if (pivots_by_slot_.ref().empty()) pivots_by_slot_ = {exec, pivots.type, pivots.rows};
  diagonal_ = pivots_by_slot_.ref().memory;
  permute(exec, arrays_.order, {}, pivots, pivots_by_slot_.ref());
}

csr_ref sparse_triangle::solved_pattern() const {
  const extent rows = arrays_.starts.ref().rows - 1;
  const matrix_ref& columns = (solves_by_slot() ? arrays_.column_slots : arrays_.columns).ref();
  return {rows, rows, arrays_.starts.ref(), columns, {}, index_base::zero, columns.rows};
}

void sparse_triangle::solve(executor& exec, const matrix_ref& b, const matrix_ref& x,
                            const compact_triangle* compact) const {
  // A launch takes all its columns through each task, so the budget bounds how many it has.
  auto width = std::max<extent>(
      static_cast<extent>(static_cast<double>(exec.target(x.type).launch_work()) / heaviest_), 1);
  // So does the copy by slot.
  constexpr extent most_copied = 1 << 24;
  if (solves_by_slot()) width = std::min(width, ceil_div(most_copied, x.rows));
  for (extent first = 0; first < x.cols; first += width) {
    const extent count = std::min(width, x.cols - first);
    solve_columns(exec, col_range(b, first, count), col_range(x, first, count), compact);
  }
}

void sparse_triangle::solve_columns(executor& exec, const matrix_ref& b, const matrix_ref& x,
                                    const compact_triangle* compact) const {
  const device_array none;
  const auto substitute = [&](const argument& order, const matrix_ref& from, const matrix_ref& to) {
    const program_key key(families::sptrsv, x.type,
                          {{"strided", !is_contiguous(from) || !is_contiguous(to)}});
    if (compact == nullptr)
      return run(exec, key, "sptrsv", &stage::solve_barriers, order, arrays_.starts,
                 solved_pattern().columns.memory, values_, none, upper_, diagonal_, from, to,
                 x.cols);
    run(exec, key.with("compact", true).with("wide", compact->is_wide()), "sptrsv",
        &stage::solve_barriers, order, arrays_.starts, compact->columns(), compact->values(),
        compact->anchors(), upper_, compact->reciprocals(), from, to, x.cols);
  };
  if (!solves_by_slot()) return substitute({arrays_.order, arrays_.slots}, b, x);
  const scratch by_slot(exec, x.type, x.rows, x.cols);
  permute(exec, arrays_.order, none, b, by_slot.ref());
  substitute({none, none}, by_slot.ref(), by_slot.ref());
  permute(exec, arrays_.slots, none, by_slot.ref(), x);
}

}  // namespace clsolve::detail
