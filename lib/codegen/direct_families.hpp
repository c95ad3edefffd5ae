#pragma once

#include "codegen/family.hpp"

// The families of cl/direct.

namespace clsolve::detail {

namespace families {
extern const family fronts;
extern const family front_search;
extern const family front_solve;
extern const family front_values;
extern const family front_border;
extern const family selected_inverse;
}  // namespace families

/// The most that one buffer of sparse factors holds, if the device's own limit is higher.
inline constexpr tunable fronts_buffer_kib{.name = "fronts.buffer_kib",
                                           .range = {1, 1 << 30},
                                           .cpu_default = 1 << 30,
                                           .gpu_default = 1 << 30};
/// CPU shape: the thousands of multiply-adds that take as long as a launch.
inline constexpr tunable fronts_launch_cost{
    .name = "fronts.launch_cost", .range = {1, 1 << 20}, .cpu_default = 400};

constexpr int heap_buffers = 8;
/// An address in the heap has its buffer's number above this bit.
constexpr int heap_buffer_shift = 48;

namespace front_kind {
enum : int { lu, cholesky, ldl };
}
namespace front_stage {
enum : int { subtrees, assemble, factor_block, solve_rows, update };
}
namespace search_stage {
enum : int { subtrees, assemble, seek, update };
}
namespace inverse_stage {
enum : int { subtrees, strips, pick };
}
/// How much larger the entries of LU's upper factor may be than those of its lower.
constexpr int row_slack = 10;
/// What a factorization notes of its pivots. The largest is a float's bits, if any is large.
namespace front_tally {
enum : int { first_fault, first_unstable, negative, boosted, small, largest, count };
}

/// GPU shape: the columns of a row that a work-item assembles.
constexpr int assembled_columns = 8;
/// GPU shape: the unknowns that a solve finds between barriers.
constexpr int substitution_step = 4;

/// The sizes that a factorization and its solves share. The target's type is the factors'.
struct front_tiles {
  /// The most pivots that are sought together. It is even.
  int panel;
  /// GPU shape: a work-item updates `held` by `held` elements, from slabs of `depth` columns.
  int group;
  int items_down;
  int held;
  int depth;
  bool evens_out_panels;

  int block_rows() const { return items_down * held; }
  int block_cols() const { return group / items_down * held; }
  /// GPU shape: the pivots that update later ones together, and whose triangle one group solves.
  int span() const { return 4 * panel; }

  /// As in front.cl.
  extent panel_width(extent pivots) const {
    if (!evens_out_panels || pivots <= panel) return panel;
    return round_up(ceil_div(pivots, ceil_div(pivots, panel)), 2);
  }
};
front_tiles front_tiles_for(const kernel_target& target);

/// The sizes of the search for pivots.
struct search_tiles {
  /// The most pivots of a round, and the columns that a task updates.
  int block;
  /// A work-item updates `down` vectors of `across` columns at a time.
  int lanes;
  int down = 2;
  int across = 4;

  int chunk() const { return lanes * down; }
};
search_tiles search_tiles_for(const kernel_target& target);

/// The right-hand sides that a solve takes side by side, if there are several.
int bundle_width_for(const kernel_target& target);
/// The columns of the inverse that a group finds side by side.
int inverse_strip_for(const kernel_target& target);

}  // namespace clsolve::detail
