#include "sparse/triangle.hpp"

namespace clsolve::detail {

sparse_triangle::sparse_triangle(executor& exec, element_type type, const pattern& a, bool upper)
    : upper_(upper) {
  const schedule plan = make_schedule(a, upper, exec.target(type));
  launches_ = launches_for(plan, exec.target(type));
  upload_schedule(exec, plan, a);
  order_ = device_copy(exec, plan.order);
  slots_ = device_copy(exec, inverse_of(plan.order));

  auto starts = index_list::filled(a.size() + 1);
  for (std::int32_t slot = 0; slot < a.size(); ++slot)
    starts[slot + 1] =
        starts[slot] + static_cast<std::int32_t>(a.side(plan.row(slot), upper).size());
  starts_ = device_copy(exec, starts);
  values_ = {exec, type, starts.back()};
  columns_ = {exec, element_type::int32, starts.back()};
  fill_on_host(exec, columns_.ref(), [&](void* memory) {
    auto* next = static_cast<std::int32_t*>(memory);
    for (std::int32_t slot = 0; slot < a.size(); ++slot)
      for (const std::int32_t column : a.side(plan.row(slot), upper)) *next++ = column;
  });
}

void sparse_triangle::upload_schedule(executor& exec, const schedule& plan, const pattern& a) {
  constexpr extent ints_in_task = sizeof(task) / sizeof(std::int32_t);
  const extent count = task_count_ = plan.tasks.count();
  tasks_ = {exec, element_type::int32, count * ints_in_task, plan.tasks.data()};
  for (const task& rows : plan.tasks) longest_row_ = std::max<extent>(longest_row_, rows.longest);
  for (const planned_launch& l : launches_) heaviest_ = std::max(heaviest_, l.work);
  if (std::ranges::count(launches_, dealing::by_ticket, &planned_launch::how) == 0) return;
  needs_ = device_copy(exec, needs_of(plan, a, upper_));
  progress_ = device_copy(exec, index_list::filled(progress_word::first_done + count));
}

extent sparse_triangle::bytes() const {
  extent total = 0;
  for (const device_array* array :
       {&tasks_, &needs_, &progress_, &order_, &slots_, &starts_, &columns_, &values_})
    total += bytes_of(*array);
  return total;
}

pattern sparse_triangle::read_pattern(const executor& exec) const {
  const index_list slots = download<std::int32_t>(exec, slots_.ref());
  const index_list starts = download<std::int32_t>(exec, starts_.ref());
  const index_list columns = download<std::int32_t>(exec, columns_.ref());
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

void sparse_triangle::solve(executor& exec, cl_mem diagonal, const matrix_ref& b,
                            const matrix_ref& x) const {
  // A launch takes all its columns through each task, so the budget bounds how many it has.
  const auto width = std::max<extent>(
      static_cast<extent>(static_cast<double>(exec.target(x.type).launch_work()) / heaviest_), 1);
  for (extent first = 0; first < x.cols; first += width) {
    const extent count = std::min(width, x.cols - first);
    run(exec, {families::sptrsv, x.type, {{"strided", !is_contiguous(b) || !is_contiguous(x)}}},
        "sptrsv", upper_, diagonal, col_range(b, first, count), col_range(x, first, count), count);
  }
}

}  // namespace clsolve::detail
