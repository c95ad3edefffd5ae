#include "codegen/direct_families.hpp"
#include "codegen/member_families.hpp"
#include "direct/front_stages.hpp"

namespace clsolve::detail {
namespace {

/// One panel of one front, and the rows below its diagonal block.
struct front_panel {
  std::int32_t front;
  extent start;
  extent width;
  extent rows;
};

class factor_scheduler {
 public:
  factor_scheduler(const front_tree& tree, int sides, const kernel_target& target)
      : tree_(tree), sides_(sides), target_(target) {}

  /// Launches of about a second each, between which progress can be reported.
  void add_subtrees(const list<subtree>& subtrees) {
    const double enough = 2e10 * target_.profile.compute_units;
    for (const subtree& s : subtrees) {
      if (made_.launches.empty() || made_.launches.back().work > enough)
        open(front_stage::subtrees, 0, 0);
      made_.add(s.root, s.first, 0, 0, s.work);
    }
  }

  void add_batch(const index_list& fronts) {
    open(front_stage::assemble, 0, 1);
    for (const std::int32_t f : fronts) add_assembly(f);
    if (tree_.kept > 0 && fronts.back() == tree_.count() - 1) return;
    index_list unfinished = fronts;
    for (extent k = 0; !unfinished.empty(); ++k) {
      std::vector<front_panel> panels;
      for (const std::int32_t f : unfinished) panels.push_back(panel_of(f, k));
      add_panels(panels, k);
      std::erase_if(unfinished, [&](std::int32_t f) { return panel_of(f, k + 1).width <= 0; });
    }
  }

  front_schedule take() { return std::move(made_); }

 private:
  front_panel panel_of(std::int32_t f, extent k) const {
    const extent each = tiles_.panel_width(tree_.pivots(f));
    const extent width = std::min(each, tree_.pivots(f) - k * each);
    return {f, k * each, width, tree_.rows(f) - k * each - width};
  }

  void open(int stage, extent panel, extent barriers) {
    constexpr std::array on_gpu{"", "assemble", "factor_blocks", "solve_rows", "update"};
    made_.open(
        {target_.cpu() ? "factor_fronts" : on_gpu.at(to_size(stage)), stage, panel, barriers});
  }

  /// In the CPU shape a task has all sides.
  int sides_apart() const { return target_.cpu() ? 1 : sides_; }

  void add_assembly(std::int32_t f) {
    const extent order = tree_.rows(f);
    const extent cached = std::clamp<extent>((1 << 15) / order, 4, ceil_div(order, 4) + 3);
    const extent one_round = multiple_below(
        assembled_columns * tiles_.group / static_cast<int>(order), assembled_columns);
    const extent columns = target_.cpu() ? cached : std::max<extent>(one_round, assembled_columns);
    for (int side = 0; side < sides_apart(); ++side)
      made_.add_pieces(f, 0, order, columns, side, static_cast<double>(element_work * order));
  }

  void add_panels(const std::vector<front_panel>& panels, extent k) {
    open(front_stage::factor_block, k,
         3 * std::ranges::max(panels, {}, &front_panel::width).width + 2);
    for (const front_panel& p : panels) made_.add(p.front, 0, 0, 0, product(p.width, p.width, p));

    open(front_stage::solve_rows, k, 1);
    for (const front_panel& p : panels)
      for (int side = 0; side < sides_apart(); ++side)
        made_.add_pieces(p.front, 0, p.rows, target_.cpu() ? share_of(p.rows) : tiles_.group, side,
                         product(1, p.width, p));

    open(front_stage::update, k, 0);
    for (const front_panel& p : panels) {
      if (target_.cpu()) {
        made_.add_pieces(p.front, 0, p.rows, share_of(p.rows), 0,
                         sides_ * product(1, p.rows / 2, p));
      } else {
        add_blocks(p);
      }
    }
  }

  static double product(extent rows, extent cols, const front_panel& p) {
    return static_cast<double>(rows * cols * p.width);
  }

  /// CPU shape: whole strips, and enough tasks for the cores to finish together.
  extent share_of(extent rows) const {
    const staged_tiles t = staged_tiles_for(target_);
    return std::min<extent>(
        round_up(rows / (extent{8} * target_.profile.compute_units) + 1, t.tile_rows),
        multiple_below(t.task_cols / 2, t.tile_rows));
  }

  /// GPU shape: the blocks of factor_gpu.cl's update.
  void add_blocks(const front_panel& p) {
    const extent first = p.start + p.width;
    const extent order = first + p.rows;
    const extent pivots = tree_.pivots(p.front);
    const bool ends_span = first % tiles_.span() == 0;
    extent depth = ends_span ? tiles_.span() : p.width;
    extent right = ends_span ? pivots : std::min(pivots, round_up(first, tiles_.span()));
    if (first == pivots) {
      depth = pivots;
      right = order;
    }
    for (extent left = first; left < right; left += tiles_.block_cols()) {
      extent& barriers = made_.launches.back().barriers;
      barriers = std::max(barriers, 2 * ceil_div(depth, tiles_.depth));
      for (extent top = left; top < order; top += tiles_.block_rows())
        for (int side = 0; side < sides_; ++side)
          made_.add(
              p.front, top, left, side,
              static_cast<double>(std::min<extent>(order - top, tiles_.block_rows()) *
                                  std::min<extent>(right - left, tiles_.block_cols()) * depth));
    }
  }

  const front_tree& tree_;
  int sides_;
  const kernel_target& target_;
  front_tiles tiles_ = front_tiles_for(target_);
  front_schedule made_;
};

}  // namespace

front_schedule factorization_schedule(const front_tree& tree, const front_stages& stages, int sides,
                                      const kernel_target& target) {
  factor_scheduler scheduler(tree, sides, target);
  scheduler.add_subtrees(stages.subtrees);
  for (const index_list& batch : stages.batches) scheduler.add_batch(batch);
  return scheduler.take();
}

}  // namespace clsolve::detail
