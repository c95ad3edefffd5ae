#include "direct/front_memory.hpp"

#include "codegen/direct_families.hpp"
#include "codegen/member_families.hpp"
#include "direct/heap_plan.hpp"

namespace clsolve::detail {
namespace {

class memory_planner {
 public:
  memory_planner(list<front_record>& fronts, int sides, const kernel_target& target,
                 extent largest_buffer)
      : fronts_(fronts), sides_(sides), target_(target), heap_(largest_buffer) {}

  /// The factors lie in the order of their making. Time then runs backwards, so that each stage
  /// gives its factors' place to the contributions of those before it.
  front_memory plan(const front_stages& stages) {
    for (const subtree& s : stages.subtrees)
      for (std::int32_t f = s.first; f <= s.root; ++f) place_factor(f);
    for (const index_list& batch : stages.batches)
      for (const std::int32_t f : batch) place_factor(f);
    for (std::int32_t k = stages.batches.count() - 1; k >= 0; --k) undo_batch(stages.batches[k]);

    const extent each = plan_room(stages.subtrees);
    const extent rooms =
        heap_.allocate(each * std::min(target_.profile.compute_units, stages.subtrees.count()));
    return {heap_.buffer_sizes(), rooms, each};
  }

 private:
  extent aligned(extent elements) const { return round_up(elements, target_.lanes()); }
  extent factor_size(std::int32_t f) const {
    return aligned(sides_ * trapezoid_size(fronts_[f].order, fronts_[f].pivots));
  }
  extent contribution_size(std::int32_t f) const {
    const extent order = fronts_[f].order - fronts_[f].pivots;
    return aligned(sides_ * trapezoid_size(order, order));
  }
  extent staging_size(std::int32_t f) const {
    if (!target_.cpu()) return 0;
    const extent width = std::min<extent>(tiles_.panel_width(fronts_[f].pivots), fronts_[f].pivots);
    return 2 * extent{sides_} * strips_.lanes * strips_.room_for(fronts_[f].order - width, width);
  }

  void place_factor(std::int32_t f) { fronts_[f].factor = heap_.allocate(factor_size(f)); }

  void undo_batch(const index_list& batch) {
    for (const std::int32_t f : batch)
      for (std::int32_t c = fronts_[f].child; c >= 0; c = fronts_[c].sibling)
        fronts_[c].contribution = heap_.allocate(contribution_size(c));
    // The children's contributions have been added in before any panel is staged.
    for (const std::int32_t f : batch) fronts_[f].staging = heap_.allocate(staging_size(f));
    for (const std::int32_t f : batch) {
      heap_.release(fronts_[f].staging, staging_size(f));
      heap_.release(fronts_[f].contribution, contribution_size(f));
      heap_.release(fronts_[f].factor, factor_size(f));
    }
  }

  /// A room has a panel's staging and two stacks. A front's contribution goes on the one that its
  /// children's are not on, so none has to be moved. Returns the room's size.
  extent plan_room(const list<subtree>& subtrees) {
    auto stack_of = list<std::uint8_t>::filled(fronts_.count());
    extent staging = 0;
    std::array<extent, 2> heights{};
    for (const subtree& s : subtrees) {
      for (std::int32_t f = s.root; f >= s.first; --f)
        for (std::int32_t c = fronts_[f].child; c >= 0; c = fronts_[c].sibling)
          stack_of[c] = stack_of[f] ^ 1U;
      std::array<extent, 2> tops{};
      for (std::int32_t f = s.first; f <= s.root; ++f) {
        staging = std::max(staging, staging_size(f));
        if (f == s.root) break;
        extent& top = tops.at(stack_of[f]);
        fronts_[f].contribution = std::exchange(top, top + contribution_size(f));
        heights.at(stack_of[f]) = std::max(heights.at(stack_of[f]), top);
        for (std::int32_t c = fronts_[f].child; c >= 0; c = fronts_[c].sibling)
          tops.at(stack_of[c]) -= contribution_size(c);
      }
    }
    for (const subtree& s : subtrees)
      for (std::int32_t f = s.first; f <= s.root; ++f) {
        fronts_[f].staging = in_room(0);
        if (f != s.root)
          fronts_[f].contribution =
              in_room(staging + stack_of[f] * heights[0] + fronts_[f].contribution);
      }
    return staging + heights[0] + heights[1];
  }

  static extent in_room(extent offset) { return ~offset; }

  list<front_record>& fronts_;
  int sides_;
  const kernel_target& target_;
  heap_plan heap_;
  front_tiles tiles_ = front_tiles_for(target_);
  staged_tiles strips_ = staged_tiles_for(target_);
};

}  // namespace

list<front_record> records_of(const front_tree& tree) {
  auto fronts = list<front_record>::filled(tree.count());
  for (std::int32_t f = tree.count() - 1; f >= 0; --f) {
    fronts[f].first = tree.firsts[f];
    fronts[f].pivots = tree.pivots(f);
    fronts[f].order = tree.rows(f);
    if (tree.parents[f] >= 0) fronts[f].sibling = std::exchange(fronts[tree.parents[f]].child, f);
  }
  return fronts;
}

front_tree tree_of(const list<front_record>& fronts) {
  front_tree tree{.parents = index_list::filled(fronts.count(), -1)};
  for (std::int32_t f = 0; f < fronts.count(); ++f) {
    tree.firsts.push_back(fronts[f].first + fronts[f].pivots);
    tree.remainders.push_back(fronts[f].order - fronts[f].pivots);
    for (std::int32_t c = fronts[f].child; c >= 0; c = fronts[c].sibling) tree.parents[c] = f;
  }
  return tree;
}

front_memory plan_memory(list<front_record>& fronts, const front_stages& stages, int sides,
                         const kernel_target& target, extent largest_buffer) {
  return memory_planner(fronts, sides, target, largest_buffer).plan(stages);
}

}  // namespace clsolve::detail
