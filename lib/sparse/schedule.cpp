#include "sparse/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <span>

namespace clsolve::detail {
namespace {

/// Rows that are consecutive in the order of substitution, and are solved by one task.
struct chunk {
  std::int32_t first_step;
  std::int32_t rows;
  /// One more than the highest level among the chunks that it depends on.
  std::int32_t level;
  extent work;
};

/// Substitution runs down a lower triangle and up an upper one. This maps steps to rows and back.
std::int32_t row_at(const pattern& a, bool upper, std::int32_t step) {
  return upper ? a.size() - 1 - step : step;
}

/// Cuts the rows into chunks of about `size` entries; a size of 0 gives each row its own.
///
/// On a grid, chunks of a fixed size would each depend on the one before. So a chunk also ends at a
/// row that could run earlier than it does, such as the first of a plane. Such cuts are kept
/// `size / 8` entries apart, which bounds the number of chunks on irregular patterns.
std::vector<chunk> cut_into_chunks(const pattern& a, bool upper, extent size) {
  std::vector<chunk> chunks;
  index_list chunk_of(to_size(a.size()));
  extent since_early_cut = 0;
  for (std::int32_t step = 0; step < a.size(); ++step) {
    const std::int32_t row = row_at(a, upper, step);
    const entry_range entries = a.side(row, upper);
    const auto open = static_cast<std::int32_t>(chunks.size()) - 1;
    std::int32_t level = 0;
    bool needs_open = false;
    for (std::int32_t e = entries.first; e < entries.last; ++e) {
      const std::int32_t other = chunk_of[to_size(a.column(e))];
      needs_open = needs_open || other == open;
      if (other != open) level = std::max(level, chunks[to_size(other)].level + 1);
    }

    const bool early =
        open >= 0 && !needs_open && level < chunks.back().level && since_early_cut >= size / 8;
    if (open < 0 || early || chunks.back().work >= size) {
      if (needs_open) level = std::max(level, chunks.back().level + 1);
      if (early) since_early_cut = 0;
      chunks.push_back({step, 0, level, 0});
    }
    chunk& current = chunks.back();
    current.level = std::max(current.level, level);
    current.rows += 1;
    current.work += entries.size() + 1;
    since_early_cut += entries.size() + 1;
    chunk_of[to_size(row)] = static_cast<std::int32_t>(chunks.size()) - 1;
  }
  return chunks;
}

/// Chunks in order of level. Level l is `chunks[starts[l]]` to `chunks[starts[l + 1]]`.
struct levels {
  std::vector<chunk> chunks;
  std::vector<std::size_t> starts;

  std::size_t count() const { return starts.size() - 1; }
  std::span<const chunk> operator[](std::size_t level) const {
    return std::span(chunks).subspan(starts[level], starts[level + 1] - starts[level]);
  }
};

levels sort_by_level(const std::vector<chunk>& chunks) {
  const std::int32_t highest = std::ranges::max(chunks, {}, &chunk::level).level;
  levels sorted{chunks, std::vector<std::size_t>(to_size(highest) + 2)};
  for (const chunk& c : chunks) ++sorted.starts[to_size(c.level) + 1];
  std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
  std::vector<std::size_t> next = sorted.starts;
  for (const chunk& c : chunks) sorted.chunks[next[to_size(c.level)]++] = c;
  return sorted;
}

class schedule_builder {
 public:
  schedule_builder(const pattern& a, bool upper) : a_(a), upper_(upper) {
    result_.order.reserve(to_size(a.size()));
    result_.bounds.push_back(0);
  }

  void begin_stage() { result_.stages.push_back({std::ssize(result_.bounds) - 1, 0, 0}); }
  void begin_part() {
    result_.bounds.push_back(result_.bounds.back());
    ++result_.stages.back().parts;
  }
  void add(const chunk& c) {
    for (std::int32_t step = c.first_step; step < c.first_step + c.rows; ++step)
      result_.order.push_back(row_at(a_, upper_, step));
    result_.bounds.back() += c.rows;
    extent& widest = result_.stages.back().widest;
    widest = std::max<extent>(widest, result_.bounds.back() - result_.bounds.rbegin()[1]);
  }
  schedule take() { return std::move(result_); }

 private:
  const pattern& a_;
  bool upper_;
  schedule result_;
};

/// A level gets a launch of its own only if other cores would take over a task's worth of work.
/// A run of the others is one task.
void plan_cpu(schedule_builder& out, const levels& all, const device_profile& profile) {
  bool in_run = false;
  for (std::size_t l = 0; l < all.count(); ++l) {
    extent work = 0;
    for (const chunk& c : all[l]) work += c.work;
    const extent shared = work - std::ranges::max(all[l], {}, &chunk::work).work;
    const bool wide = profile.compute_units > 1 && shared >= profile.task_size;
    if (wide || !in_run) out.begin_stage();
    if (!wide && !in_run) out.begin_part();
    for (const chunk& c : all[l]) {
      if (wide) out.begin_part();
      out.add(c);
    }
    in_run = !wide;
  }
}

/// A level that one group covers in a few rounds costs less behind a barrier than as a launch.
void plan_gpu(schedule_builder& out, const levels& all, const device_profile& profile,
              extent team) {
  // At a few microseconds a level, this keeps a launch far below a desktop's time limit.
  constexpr extent longest_run = 8192;
  extent run = 0;
  for (std::size_t l = 0; l < all.count(); ++l) {
    const bool wide = std::ssize(all[l]) * team > extent{2} * profile.group_size;
    if (wide || run == 0) out.begin_stage();
    out.begin_part();
    for (const chunk& c : all[l]) out.add(c);
    run = wide ? 0 : (run + 1) % longest_run;
  }
}

}  // namespace

schedule make_schedule(const pattern& a, bool upper, const device_profile& profile, extent team) {
  schedule_builder out(a, upper);
  if (a.size() == 0) return out.take();
  if (profile.shape == kernel_shape::cpu) {
    plan_cpu(out, sort_by_level(cut_into_chunks(a, upper, profile.task_size)), profile);
  } else {
    plan_gpu(out, sort_by_level(cut_into_chunks(a, upper, 0)), profile, team);
  }
  return out.take();
}

}  // namespace clsolve::detail
