#include "sparse/schedule.hpp"

#include "codegen/snippets.hpp"

#include <algorithm>
#include <bit>

namespace clsolve::detail {
namespace {

std::int32_t length_of(const pattern& a, std::int32_t row, bool upper) {
  return static_cast<std::int32_t>(a.side(row, upper).size());
}

/// L's schedule also serves the factorization, which works on both sides of a row.
std::int32_t longer_side(const pattern& a, std::int32_t row, bool upper) {
  return std::max(length_of(a, row, upper), length_of(a, row, true));
}

/// Rows that are consecutive in the order of substitution.
struct chunk {
  task rows;
  /// One more than the highest level among the chunks that it depends on.
  std::int32_t level;
  extent work;
};

/// Cuts the rows into chunks of about `size` entries.
///
/// On a grid, chunks of a fixed size would each depend on the one before. So a chunk also ends at a
/// row that could run earlier than it does, such as the first of a plane. Such cuts are kept
/// `size / 8` entries apart, which bounds the number of chunks on irregular patterns.
list<chunk> cut_into_chunks(const pattern& a, bool upper, extent size) {
  list<chunk> chunks;
  auto chunk_of = index_list::filled(a.size());
  extent since_early_cut = 0;
  for (std::int32_t step = 0; step < a.size(); ++step) {
    const std::int32_t row = upper ? a.size() - 1 - step : step;
    const std::int32_t open = chunks.count() - 1;
    std::int32_t level = 0;
    bool needs_open = false;
    for (const std::int32_t column : a.side(row, upper)) {
      const std::int32_t other = chunk_of[column];
      needs_open = needs_open || other == open;
      if (other != open) level = std::max(level, chunks[other].level + 1);
    }

    const bool early =
        open >= 0 && !needs_open && level < chunks.back().level && since_early_cut >= size / 8;
    if (open < 0 || early || chunks.back().work >= size) {
      if (needs_open) level = std::max(level, chunks.back().level + 1);
      if (early) since_early_cut = 0;
      chunks.push_back({{row, row + 1, 1, 0}, level, 0});
    }
    chunk& current = chunks.back();
    (upper ? current.rows.first_slot : current.rows.end_slot) = upper ? row : row + 1;
    current.rows.longest = std::max(current.rows.longest, longer_side(a, row, upper));
    current.level = std::max(current.level, level);
    current.work += length_of(a, row, upper) + 1;
    since_early_cut += length_of(a, row, upper) + 1;
    chunk_of[row] = chunks.count() - 1;
  }
  return chunks;
}

/// Adds a level's tasks to those of its stage. Groups pass a barrier before a task and after the
/// last.
void count_barriers(stage& s, std::span<const task> tasks) {
  for (const task& rows : tasks) {
    const extent solve = std::max<extent>(team_sum_barriers(rows.team), 1);
    const extent factor = 3 + rows.longest + 2 * team_sum_barriers(rows.team);
    s.solve_barriers = s.groups == 1 ? std::max<extent>(s.solve_barriers, 1) + solve
                                     : std::max(s.solve_barriers, 1 + solve);
    s.factor_barriers = s.groups == 1 ? std::max<extent>(s.factor_barriers, 1) + factor
                                      : std::max(s.factor_barriers, 1 + factor);
  }
}

/// Makes a level of the tasks that are in no stage yet, which have `entries` in all. A wide one
/// gets a launch of its own, and a run of the others shares a launch of one group.
void end_level(schedule& plan, bool wide, extent entries, const kernel_target& target) {
  // What the rest of a GPU could have done during a step between two barriers.
  constexpr double step_work = 8192;
  const extent first = plan.stages.empty() ? 0 : plan.stages.back().end_task;
  const extent end = plan.tasks.count();
  const double steps =
      1 + std::ranges::max(plan.tasks.range(first, end), {}, &task::longest).longest;
  const double work = steps * (step_work + static_cast<double>(element_work * entries));
  const bool joins_run =
      !wide && !plan.stages.empty() && plan.stages.back().groups == 1 &&
      plan.stages.back().work + work <= static_cast<double>(target.launch_work());
  if (!joins_run) plan.stages.push_back({first, end, wide ? end - first : 1, 0});
  plan.stages.back().end_task = end;
  plan.stages.back().work += work;
  count_barriers(plan.stages.back(), plan.tasks.range(first, end));
}

/// A level is wide only if other cores would take over a task's worth of work.
schedule cpu_schedule(const pattern& a, bool upper, const kernel_target& target) {
  const list<chunk> chunks = cut_into_chunks(a, upper, target.profile.task_size);
  const index_list sorted =
      order_by(chunks.count(), chunks.count(), [&](std::int32_t c) { return chunks[c].level; });
  schedule plan;
  for (auto next = sorted.begin(); next != sorted.end();) {
    extent work = 0;
    extent largest = 0;
    for (const std::int32_t level = chunks[*next].level;
         next != sorted.end() && chunks[*next].level == level; ++next) {
      plan.tasks.push_back(chunks[*next].rows);
      work += chunks[*next].work;
      largest = std::max(largest, chunks[*next].work);
    }
    end_level(plan, target.profile.compute_units > 1 && work - largest >= target.profile.task_size,
              work, target);
  }
  return plan;
}

index_list levels_of(const pattern& a, bool upper) {
  auto levels = index_list::filled(a.size());
  for (std::int32_t step = 0; step < a.size(); ++step) {
    const std::int32_t row = upper ? a.size() - 1 - step : step;
    for (const std::int32_t column : a.side(row, upper))
      levels[row] = std::max(levels[row], levels[column] + 1);
  }
  return levels;
}

schedule gpu_schedule(const pattern& a, bool upper, const kernel_target& target) {
  const auto team_for = [&](std::int32_t row) {
    return team_for_row(target, longer_side(a, row, upper));
  };
  const index_list levels = levels_of(a, upper);
  const index_list by_team = order_by(
      a.size(), 64, [&](std::int32_t row) { return std::countl_zero(to_size(team_for(row))); });
  index_list order =
      order_by(a.size(), a.size(), [&](std::int32_t i) { return levels[by_team[i]]; });

  std::vector<row_class> classes;
  for (std::int32_t& row : order) {
    row = by_team[row];
    if (classes.empty() || classes.back().level != levels[row] ||
        classes.back().team != team_for(row))
      classes.push_back({levels[row], team_for(row), 0, 0});
    ++classes.back().rows;
    classes.back().longest = std::max(classes.back().longest, length_of(a, row, upper));
  }
  schedule plan = schedule_of(classes, target);
  plan.order = std::move(order);
  return plan;
}

/// Cuts a level into tasks, each of which gives all its rows the team of its first. Teams of
/// several are up to `widening` times their least, as far as that takes no more barriers.
void cut_level(list<task>& tasks, std::span<const row_class> level, int widening, int group) {
  const std::int32_t earlier = tasks.count();
  std::int32_t slot = tasks.empty() ? 0 : tasks.back().end_slot;
  for (const row_class& c : level) {
    int team = std::min(c.team * widening, group);
    while (team_sum_barriers(team) > team_sum_barriers(c.team)) team /= 2;
    for (const std::int32_t end = slot + c.rows; slot < end;) {
      const auto room = [&] {
        return group / tasks.back().team - (slot - tasks.back().first_slot);
      };
      if (tasks.count() == earlier || room() == 0) tasks.push_back({slot, slot, team, 0});
      slot += std::min(room(), end - slot);
      tasks.back().end_slot = slot;
      tasks.back().longest = std::max(tasks.back().longest, c.longest);
    }
  }
}

/// A level that one group covers in two tasks costs less behind a barrier than as a launch.
constexpr std::int32_t most_narrow_tasks = 2;

/// Long rows get wider teams where the level leaves work-items idle: those of its few tasks if it
/// is narrow, and otherwise those of the device.
int widening_for(std::span<const row_class> level, const kernel_target& target) {
  if (level.front().team == 1) return 1;
  const auto tasks_with = [&](int widening) {
    list<task> tasks;
    cut_level(tasks, level, widening, target.group(families::sptrsv));
    return tasks.count();
  };
  const std::int32_t least = tasks_with(1);
  const std::int32_t room = least <= most_narrow_tasks ? least : target.profile.compute_units;
  int widening = power_below(row_share_for(target));
  while (widening > 1 && tasks_with(widening) > room) widening /= 2;
  return widening;
}

}  // namespace

int team_for_row(const kernel_target& target, extent entries) {
  const extent wanted = ceil_div(entries, row_share_for(target));
  return static_cast<int>(
      std::bit_ceil(to_size(std::min<extent>(wanted, target.group(families::sptrsv)))));
}

schedule schedule_of(std::span<const row_class> classes, const kernel_target& target) {
  schedule plan;
  const int group = target.group(families::sptrsv);
  const int row_share = row_share_for(target);
  for (auto next = classes.begin(); next != classes.end(); ++plan.levels) {
    const auto first = next;
    extent entries = 0;
    for (; next != classes.end() && next->level == first->level; ++next)
      entries += extent{next->rows} * (std::max(next->longest, next->team * row_share / 2) + 1);
    const std::int32_t earlier = plan.tasks.count();
    cut_level(plan.tasks, {first, next}, widening_for({first, next}, target), group);
    end_level(plan, plan.tasks.count() - earlier > most_narrow_tasks, entries, target);
  }
  return plan;
}

schedule make_schedule(const pattern& a, bool upper, const kernel_target& target, int area) {
  device_profile for_blocks = target.profile;
  for_blocks.task_size = std::max(for_blocks.task_size / area, 1);
  for_blocks.launch_work = std::max<extent>(for_blocks.launch_work / area, 1);
  schedule plan =
      (target.cpu() ? cpu_schedule : gpu_schedule)(a, upper, {for_blocks, target.scalar});
  for (stage& s : plan.stages) s.work *= area;
  return plan;
}

std::vector<planned_launch> launches_for(const schedule& plan, const kernel_target& target) {
  const auto budget = static_cast<double>(target.launch_work());
  std::vector<planned_launch> launches;
  for (auto next = plan.stages.begin(); next != plan.stages.end();) {
    // As many stages as the budget allows make one launch by tickets, if that saves any.
    stage all = *next;
    auto last = std::next(next);
    for (;
         target.profile.one_launch && last != plan.stages.end() && all.work + last->work <= budget;
         ++last)
      all = {all.first_task,
             last->end_task,
             std::max(all.groups, last->groups),
             all.work + last->work,
             all.solve_barriers + last->solve_barriers,
             all.factor_barriers + last->factor_barriers};
    if (last - next <= 2 || all.groups == 1) {
      for (; next != last; ++next) launches.push_back({*next, dealing::by_position});
      continue;
    }
    // Groups beyond the widest level, or beyond what the device holds at once, would only wait.
    all.groups = std::min(all.groups, extent{target.profile.compute_units} * 4);
    launches.push_back({all, dealing::by_ticket});
    all.groups = 1;
    launches.push_back({all, dealing::leftovers});
    next = last;
  }
  return launches;
}

index_list needs_of(const schedule& plan, const pattern& a, bool upper) {
  const std::int32_t count = plan.tasks.count();
  auto needs = index_list::filled(count + 1, count + 1);
  auto task_of = index_list::filled(a.size());
  auto last_needed_by = index_list::filled(count, -1);
  for (std::int32_t t = 0; t < count; ++t) {
    const task& rows = plan.tasks[t];
    last_needed_by[t] = t;
    for (std::int32_t slot = rows.first_slot; slot < rows.end_slot; ++slot)
      task_of[plan.row(slot)] = t;
    for (std::int32_t slot = rows.first_slot; slot < rows.end_slot; ++slot) {
      for (const std::int32_t column : a.side(plan.row(slot), upper)) {
        const std::int32_t other = task_of[column];
        if (last_needed_by[other] == t) continue;
        last_needed_by[other] = t;
        needs.push_back(other);
      }
    }
    needs[t + 1] = needs.count();
  }
  return needs;
}

}  // namespace clsolve::detail
