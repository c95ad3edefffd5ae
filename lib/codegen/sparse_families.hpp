#pragma once

#include "codegen/family.hpp"

// The families of cl/sparse and cl/precond, and the sizes that their launchers cut the work by.

namespace clsolve::detail {

namespace families {
extern const family check_csr;
extern const family sort_rows;
extern const family spmv;
extern const family spmm;
extern const family transpose;
extern const family analysis;
extern const family gather;
extern const family sptrsv;
extern const family ilu;
}  // namespace families

/// A triangle's schedule is cut for this size, so every kernel that runs over it has the same.
inline constexpr tunable sptrsv_group =
    group_size_named("sptrsv.group_size", tuning_workload::sparse);

/// The rows of a packed matrix that share an anchor, and those of a slice. See layout.cl.
inline constexpr int anchor_rows = 32;
inline constexpr int slice_rows = 8;
/// As in bundles.cl.
inline constexpr int bundle_rows = 4;
void write_layout(program_writer& out);

/// Includes the triangles and their schedules.
void write_schedule(program_writer& out);

/// The entries that a work-item adds up before its row counts as long. The CPU shape has
/// `task_size`.
inline constexpr tunable spmv_block_share{
    .name = "spmv.block_share", .range = {1, 4096}, .gpu_default = 32};

/// GPU shape: the rows and entries that a work-item adds to a tile of the merge-based product.
int tile_share_for(const kernel_target& target);

/// A smaller matrix is analysed on the host, in less time than the device's launches would take.
inline constexpr tunable analysis_least_rows{
    .name = "analysis.least_rows", .range = {1, 1 << 30}, .gpu_default = 16384};

/// The entries of a square pattern that lie strictly on one side of the diagonal, or none.
enum class triangle_side { lower, upper, none };

/// The most narrow levels that one launch of the analysis finds.
inline constexpr int levels_in_a_launch = 1024;
/// The bits that a pass of its sort orders by, and the rows that a work-item takes.
inline constexpr int radix_bits = 4;
inline constexpr int radix_chunk = 16;

/// The most entries that ILU finds a column among by a merge. In the CPU shape, the setting
/// `short_rows` promises that no side of a row has more, and gives a program that builds faster.
inline constexpr int ilu_short_row = 8;

struct sort_tiles {
  /// The longest row that a sorting network takes and, in the GPU shape, that local memory does.
  int short_row;
  int tile;

  /// The classes of row length between the two, each twice the last.
  int classes() const { return std::countr_zero(static_cast<unsigned>(tile / short_row)); }
};
sort_tiles sort_tiles_for(const kernel_target& target);

/// GPU shape: the most entries that a work-item takes from one side of a row, if its team can be
/// larger.
int row_share_for(const kernel_target& target);

/// How the groups of a launch get a schedule's tasks. See schedule_one_launch.cl.
enum class dealing { by_position, by_ticket, leftovers };

/// Where the words are in the progress of a schedule that runs in one launch.
namespace progress_word {
enum : int { next_ticket, expired, runs, first_done };
}

/// The `lanes` of a row of Y that a work-item of spmm computes.
inline int spmm_share_for(const kernel_target& target) { return target.cpu() ? 2 : 4; }

}  // namespace clsolve::detail
