#include "codegen/direct_families.hpp"
#include "codegen/snippets.hpp"
#include "direct/front_stages.hpp"

namespace clsolve::detail {
namespace {

double work_of_reading(extent elements) { return static_cast<double>(element_work * elements); }

void add_cpu_stages(front_schedule& made, const front_tree& tree, const front_stages& stages) {
  made.open({"solve_fronts"});
  for (const subtree& s : stages.subtrees) made.add(s.root, s.first, 0, 0, s.work);
  for (index_list batch : stages.batches) {
    const auto size = [&](std::int32_t f) { return trapezoid_size(tree.rows(f), tree.pivots(f)); };
    std::ranges::sort(batch, {}, [&](std::int32_t f) { return std::pair(-size(f), f); });
    made.open({"solve_fronts"});
    for (const std::int32_t f : batch) made.add(f, f, 0, 0, work_of_reading(size(f)));
  }
}

/// The triangles of one span, and the rows below them both ways.
void add_gpu_span(front_schedule& made, const front_tree& tree, const index_list& fronts,
                  extent span, const front_tiles& t) {
  const extent first = span * t.span();
  const auto width = [&](std::int32_t f) {
    return std::min<extent>(tree.pivots(f) - first, t.span());
  };
  const extent widest = width(std::ranges::max(fronts, {}, width));
  made.open({"solve_triangles", 0, span,
             ceil_div(widest, t.panel) * (2 + ceil_div(t.panel, substitution_step))});
  for (const std::int32_t f : fronts)
    made.add(f, 0, 0, 0, work_of_reading(width(f) * width(f) / 2));
  // A member of a team has about 16 terms of each sum.
  const auto add_sums = [&](std::int32_t f, extent from, extent to, extent terms) {
    const int team = std::min(power_below(static_cast<int>(terms / 16) + 1), t.group);
    extent& barriers = made.launches.back().barriers;
    barriers = std::max<extent>(barriers, team_sum_barriers(team));
    made.add_pieces(f, from, to, t.group / team, team, work_of_reading(terms));
  };
  made.open({"push_rows", 0, span});
  for (const std::int32_t f : fronts) add_sums(f, first + width(f), tree.rows(f), width(f));
  made.open({"pull_columns", 0, span});
  for (const std::int32_t f : fronts)
    if (const extent below = tree.rows(f) - first - width(f); below > 0)
      add_sums(f, first, first + width(f), below);
}

void add_gpu_batch(front_schedule& made, const front_tree& tree, index_list fronts,
                   const front_tiles& t) {
  made.open({"gather_slots"});
  for (const std::int32_t f : fronts)
    made.add_pieces(f, 0, tree.rows(f), t.group, 0, work_of_reading(3));
  for (extent span = 0; !fronts.empty(); ++span) {
    add_gpu_span(made, tree, fronts, span, t);
    std::erase_if(fronts, [&](std::int32_t f) { return tree.pivots(f) <= (span + 1) * t.span(); });
  }
}

}  // namespace

solve_schedule solve_schedule_for(const front_tree& tree, const front_stages& stages,
                                  const kernel_target& target) {
  front_schedule all;
  if (target.cpu()) {
    add_cpu_stages(all, tree, stages);
  } else {
    for (const index_list& batch : stages.batches)
      add_gpu_batch(all, tree, batch, front_tiles_for(target));
  }
  solve_schedule made{std::move(all.tasks), {}, {}};
  for (const front_launch& launch : all.launches) {
    const std::string_view kernel = launch.kernel;
    if (kernel != "pull_columns") made.forward.push_back(launch);
    if (kernel != "push_rows" && kernel != "gather_slots") made.backward.push_back(launch);
  }
  std::ranges::reverse(made.backward);
  return made;
}

}  // namespace clsolve::detail
