#include "direct/front_plan.hpp"

#include "codegen/direct_families.hpp"
#include "core/entries.hpp"
#include "core/fail.hpp"
#include "runtime/transfer.hpp"

#include <numeric>

namespace clsolve::detail {
namespace {

list<double> scales_in_order(const ordered_fronts& ordered) {
  list<double> scales;
  for (int side = 0; side < ordered.sides(); ++side)
    for (const std::int32_t v : ordered.tree.order)
      scales.push_back((side == 0 ? ordered.prepared.row_scales()
                                  : ordered.prepared.column_scales())[to_size(v)]);
  return scales;
}

/// All but the heap, with the workspace of a solve for one column.
extent bytes_beside_heap(const front_plan& plan, extent cores) {
  const front_outline& o = plan.outline;
  extent indices = std::ssize(plan.factor_tasks) + std::ssize(plan.solve_tasks) +
                   std::ssize(plan.scales) + front_tally::count;
  front_lists<index_list>::for_each([&](const index_list& l) { indices += std::ssize(l); },
                                    plan.lists);
  return indices * size_of(element_type::int32) +
         std::ssize(plan.fronts) * extent{sizeof(front_record)} +
         (std::ssize(plan.lists.entry_rows) + o.size * o.pivot_scalars()) * size_of(o.stored) +
         2 * std::ssize(plan.scales) * size_of(real_type(o.type)) +
         (o.height + cores * o.largest_front) * size_of(o.type);
}

}  // namespace

front_plan plan_fronts(const executor& exec, const any_host_matrix& a,
                       const ordered_fronts& ordered, const direct_options& options,
                       extent other_bytes) {
  const element_type type = type_of(a);
  const element_type stored = options.single_precision ? single_type(type) : type;
  const kernel_target target = exec.target(stored);
  const front_tree& tree = ordered.tree;
  const double entries = ordered.entries();
  const double flops = (is_complex(type) ? 8 : 2) * ordered.work();
  const auto refuse = [&](double bytes, std::string_view why) {
    fail(error_code::out_of_memory,
         "the factors would have {:.0f} entries, and take {:.1e} flops and at least {:.0f} bytes, "
         "but {}",
         entries, flops, bytes, why);
  };
  const auto require_room_for = [&](double bytes) {
    const extent limit = options.memory_limit.value_or(static_cast<extent>(exec.device().memory()));
    if (bytes > static_cast<double>(std::min(limit, extent{1} << heap_buffer_shift)))
      refuse(bytes, fmt::format("the memory limit leaves {}", limit));
  };
  require_room_for(entries * size_of(stored) + static_cast<double>(other_bytes));

  const read_entries pattern = entries_of(a);
  list<front_record> fronts = records_of(tree);
  const front_stages stages = factorization_stages(tree, ordered.sides(), target);
  const extent largest =
      std::min(largest_buffer(exec), extent{1024} * target.tuned(fronts_buffer_kib));
  front_plan plan{{ordered.kind,
                   ordered.kind == factorization::cholesky ||
                       (ordered.kind == factorization::ldl &&
                        (options.mirror == mirroring::hermitian || !is_complex(type))),
                   type,
                   stored,
                   pattern.size(),
                   std::ssize(pattern.columns),
                   {static_cast<extent>(entries), flops, other_bytes, ordered.basis.chosen},
                   plan_memory(fronts, stages, ordered.sides(), target, largest / size_of(stored))},
                  std::move(fronts)};
  front_outline& outline = plan.outline;
  extent& bytes = outline.figures.peak_bytes;
  const list<extent>& sizes = outline.memory.buffer_sizes;
  bytes += std::reduce(sizes.begin(), sizes.end()) * size_of(stored);
  require_room_for(static_cast<double>(bytes));
  if (sizes.count() > heap_buffers || std::ranges::max(sizes) * size_of(stored) > largest)
    refuse(static_cast<double>(bytes),
           fmt::format("they cannot be cut into {} buffers of at most {}", heap_buffers, largest));

  const front_stages of_solve = solve_stages(tree, target);
  listed_fronts listed = list_fronts(plan.fronts, ordered, pattern, of_solve, target.cpu());
  plan.lists = std::move(listed.lists);
  outline.height = listed.height;
  outline.kept = tree.kept;
  if (ordered.kind != factorization::cholesky) outline.basis = ordered.basis;
  for (const front_record& f : plan.fronts)
    outline.largest_front = std::max<extent>(outline.largest_front, f.order);
  front_schedule factoring = factorization_schedule(tree, stages, ordered.sides(), target);
  plan.factor_tasks = std::move(factoring.tasks);
  outline.factoring = std::move(factoring.launches);
  solve_schedule solving = solve_schedule_for(tree, of_solve, target);
  plan.solve_tasks = std::move(solving.tasks);
  outline.forward = std::move(solving.forward);
  outline.backward = std::move(solving.backward);
  plan.scales = scales_in_order(ordered);

  bytes += bytes_beside_heap(plan, target.cpu() ? target.profile.compute_units : 0);
  require_room_for(static_cast<double>(bytes));
  report_progress(options, direct_phase::analysis, 1);
  return plan;
}

}  // namespace clsolve::detail
