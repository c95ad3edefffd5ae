#include "direct/front_stages.hpp"

#include "codegen/direct_families.hpp"

#include <numeric>
#include <queue>

namespace clsolve::detail {
namespace {

/// The work of some fronts: what all cores share, and the tasks that each takes one core.
struct shared_work {
  double shared = 0;
  double in_tasks = 0;
  double longest_task = 0;

  double time(double cores) const { return shared + std::max(in_tasks / cores, longest_task); }
};

/// A subtree is a task if it is small, or if launches for its top would cost more than they gain,
/// as they do along a chain.
list<subtree> choose_subtrees(const front_tree& tree, const list<double>& own, double launch_cost,
                              double cores) {
  // It keeps a task short enough for progress to be reported.
  constexpr double largest_small = 2e9;
  const double small = std::min(std::reduce(own.begin(), own.end()) / (8 * cores), largest_small);
  list<double> total = own;
  index_list firsts = counting_up(tree.count());
  auto below = list<shared_work>::filled(tree.count());
  auto is_task = list<char>::filled(tree.count());
  for (std::int32_t f = 0; f < tree.count(); ++f) {
    shared_work best = below[f];
    best.shared += launch_cost + own[f] / cores;
    const bool is_kept = tree.kept > 0 && f == tree.count() - 1;
    is_task[f] = !is_kept && total[f] <= std::max(small, best.time(cores)) ? 1 : 0;
    if (is_task[f] != 0) best = {0, total[f], total[f]};
    const std::int32_t parent = tree.parents[f];
    if (parent < 0) continue;
    total[parent] += total[f];
    firsts[parent] = std::min(firsts[parent], firsts[f]);
    below[parent] = {below[parent].shared + best.shared, below[parent].in_tasks + best.in_tasks,
                     std::max(below[parent].longest_task, best.longest_task)};
  }
  list<subtree> chosen;
  for (std::int32_t f = tree.count() - 1; f >= 0; --f) {
    if (is_task[f] == 0) continue;
    chosen.push_back({firsts[f], f, total[f]});
    f = firsts[f];
  }
  std::ranges::sort(chosen, {}, [](const subtree& s) { return std::pair(-s.work, s.root); });
  return chosen;
}

/// The fronts outside the subtrees, rising.
index_list fronts_above(const front_tree& tree, const list<subtree>& subtrees) {
  index_list fronts = counting_up(tree.count());
  for (const subtree& s : subtrees)
    std::fill(fronts.begin() + s.first, fronts.begin() + s.root + 1, -1);
  std::erase(fronts, -1);
  return fronts;
}

/// A batch for each depth. Fronts that are equally deep are of about one size, and each
/// contribution is used by the very next batch.
list<index_list> batches_by_depth(const front_tree& tree, const index_list& fronts) {
  auto depths = index_list::filled(tree.count());
  list<index_list> batches;
  for (std::int32_t k = fronts.count() - 1; k >= 0; --k) {
    const std::int32_t f = fronts[k];
    depths[f] = tree.parents[f] < 0 ? 0 : depths[tree.parents[f]] + 1;
    if (depths[f] == batches.count()) batches.emplace_back();
    batches[depths[f]].push_back(f);
  }
  std::ranges::reverse(batches);
  return batches;
}

/// Batches that only just keep the cores busy. They stay near the postorder, in which few
/// contributions wait at a time.
list<index_list> batches_of_enough_work(const front_tree& tree, const index_list& fronts,
                                        const list<double>& own, double enough) {
  auto awaited = index_list::filled(tree.count());
  for (const std::int32_t f : fronts)
    if (tree.parents[f] >= 0) ++awaited[tree.parents[f]];
  std::priority_queue<std::int32_t, std::vector<std::int32_t>, std::greater<>> ready;
  for (const std::int32_t f : fronts)
    if (awaited[f] == 0) ready.push(f);
  list<index_list> batches;
  while (!ready.empty()) {
    index_list& batch = batches.emplace_back();
    for (double work = 0; work < enough && !ready.empty(); ready.pop()) {
      batch.push_back(ready.top());
      work += own[ready.top()];
    }
    for (const std::int32_t f : batch)
      if (tree.parents[f] >= 0 && --awaited[tree.parents[f]] == 0) ready.push(tree.parents[f]);
  }
  return batches;
}

}  // namespace

front_stages factorization_stages(const front_tree& tree, int sides, const kernel_target& target) {
  if (!target.cpu()) return {{}, batches_by_depth(tree, counting_up(tree.count()))};
  constexpr double cost_of_a_front = 6000;
  auto own = list<double>::filled(tree.count());
  for (std::int32_t f = 0; f < tree.count(); ++f) {
    const double order = tree.rows(f);
    own[f] = cost_of_a_front + sides * (is_complex(target.scalar) ? 3 : 1) *
                                   (trapezoid_work(order, tree.pivots(f)) + 12 * order * order);
  }
  const double launch = 1000.0 * target.tuned(fronts_launch_cost);
  const double cores = target.profile.compute_units;
  list<subtree> subtrees = choose_subtrees(tree, own, 4 * launch, cores);
  const index_list above = fronts_above(tree, subtrees);
  return {std::move(subtrees), batches_of_enough_work(tree, above, own, 50 * launch * cores)};
}

front_stages search_stages(const front_tree& tree, int sides, const kernel_target& target) {
  front_stages stages = factorization_stages(tree, sides, target);
  if (target.cpu()) stages.batches = batches_by_depth(tree, fronts_above(tree, stages.subtrees));
  return stages;
}

front_stages solve_stages(const front_tree& tree, const kernel_target& target) {
  if (!target.cpu()) return {{}, batches_by_depth(tree, counting_up(tree.count()))};
  auto own = list<double>::filled(tree.count());
  for (std::int32_t f = 0; f < tree.count(); ++f)
    own[f] = static_cast<double>(element_work * (trapezoid_size(tree.rows(f), tree.pivots(f)) +
                                                 4 * extent{tree.rows(f)} + 50));
  list<subtree> subtrees = choose_subtrees(tree, own, 1000.0 * target.tuned(fronts_launch_cost),
                                           target.profile.compute_units);
  const index_list above = fronts_above(tree, subtrees);
  return {std::move(subtrees), batches_by_depth(tree, above)};
}

}  // namespace clsolve::detail
