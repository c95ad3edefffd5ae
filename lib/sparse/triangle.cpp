#include "sparse/triangle.hpp"

#include "sparse/teams.hpp"

namespace clsolve::detail {

sparse_triangle::sparse_triangle(executor& exec, element_type type, const pattern& a, bool upper)
    : upper_(upper) {
  device_profile profile = exec.profile();
  profile.launch_work = exec.launch_work(type);
  const schedule plan = make_schedule(a, upper, profile, exec.tiles(type));
  plan_launches(exec, profile, plan, a);
  order_ = upload(exec, plan.order);
  slots_ = upload(exec, inverse_of(plan.order));

  auto starts = index_list::filled(a.size() + 1);
  for (std::int32_t slot = 0; slot < a.size(); ++slot)
    starts[slot + 1] =
        starts[slot] + static_cast<std::int32_t>(a.side(plan.row(slot), upper).size());
  starts_ = upload(exec, starts);
  values_ = {exec, type, starts.back()};
  columns_ = {exec, element_type::int32, starts.back()};
  exec.fill_on_host(columns_.ref(), [&](void* memory) {
    auto* next = static_cast<std::int32_t*>(memory);
    for (std::int32_t slot = 0; slot < a.size(); ++slot)
      for (const std::int32_t column : a.side(plan.row(slot), upper)) *next++ = column;
  });
}

void sparse_triangle::plan_launches(executor& exec, const device_profile& profile,
                                    const schedule& plan, const pattern& a) {
  constexpr extent ints_in_task = sizeof(task) / sizeof(std::int32_t);
  const extent count = task_count_ = plan.tasks.count();
  tasks_ = {exec, element_type::int32, count * ints_in_task, plan.tasks.data()};
  const auto budget = static_cast<double>(profile.launch_work);
  for (auto next = plan.stages.begin(); next != plan.stages.end();) {
    // As many stages as the budget allows make one launch by tickets, if that saves any.
    stage all = *next;
    auto last = std::next(next);
    for (; profile.one_launch && last != plan.stages.end() && all.work + last->work <= budget;
         ++last)
      all = {all.first_task, last->end_task, std::max(all.groups, last->groups),
             all.work + last->work};
    if (last - next <= 2 || all.groups == 1) {
      for (; next != last; ++next) launches_.push_back({*next, dealing::by_position});
      continue;
    }
    // Groups beyond the widest level, or beyond what the device holds at once, would only wait.
    all.groups = std::min(all.groups, extent{profile.compute_units} * 4);
    launches_.push_back({all, dealing::by_ticket});
    all.groups = 1;
    launches_.push_back({all, dealing::leftovers});
    next = last;
  }
  for (const launch& l : launches_) heaviest_ = std::max(heaviest_, l.work);
  if (std::ranges::count(launches_, dealing::by_ticket, &launch::how) == 0) return;
  needs_ = upload(exec, needs_of(plan, a, upper_));
  progress_ = upload(exec, index_list::filled(progress_header + count));
}

pattern sparse_triangle::read_pattern(const executor& exec) const {
  const index_list slots = exec.read<std::int32_t>(slots_.ref());
  const index_list starts = exec.read<std::int32_t>(starts_.ref());
  const index_list columns = exec.read<std::int32_t>(columns_.ref());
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
  run_unordered(exec, {family::gather, from.type}, "gather", upper_, map.arguments(), from,
                diagonal);
}

void sparse_triangle::solve(executor& exec, cl_mem diagonal, const matrix_ref& b,
                            const matrix_ref& x) const {
  // A launch takes all its columns through each task, so the budget bounds how many it has.
  const auto width = std::max<extent>(
      static_cast<extent>(static_cast<double>(exec.launch_work(x.type)) / heaviest_), 1);
  for (extent first = 0; first < x.cols; first += width) {
    const extent count = std::min(width, x.cols - first);
    run(exec, {family::sparse_solve, x.type, {vectors_layout(b, x)}}, "sparse_solve", upper_,
        diagonal, col_range(b, first, count), col_range(x, first, count), count);
  }
}

}  // namespace clsolve::detail
