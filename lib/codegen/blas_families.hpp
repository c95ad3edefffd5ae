#pragma once

#include "codegen/family.hpp"

// The families of cl/blas, and the block sizes that their launchers cut the work by.

namespace clsolve::detail {

namespace families {
extern const family vector;
extern const family permute;
extern const family copy;
extern const family geadd;
extern const family convert;
extern const family iamax;
extern const family laswp;
extern const family gemv;
extern const family gemm;
extern const family gemm_pack;
extern const family trsm;
extern const family trsv;
}  // namespace families

/// Families that only pass over their elements share this.
inline constexpr tunable vector_group =
    group_size_named("vector.group_size", tuning_workload::sparse);

/// The columns that a group takes.
inline constexpr tunable laswp_columns{.name = "laswp.columns",
                                       .range = {1, 16},
                                       .cpu_default = 4,
                                       .gpu_default = 4,
                                       .gpu_trials = {1, 2, 4, 8}};

/// The most columns of B that are packed at a time. They should stay in the last-level cache.
inline constexpr tunable gemm_packed_columns{.name = "gemm.packed_columns",
                                             .range = {64, 1 << 20},
                                             .cpu_default = 2400,
                                             .cpu_trials = {600, 1200, 2400}};

/// A product takes the small tile if the large one would give each compute unit fewer groups than
/// this. With 0 none does, for any reason.
inline constexpr tunable gemm_least_groups{
    .name = "gemm.least_groups", .range = {0, 64}, .gpu_default = 1, .gpu_trials = {1, 2, 4}};

/// GPU shape: the group of a kernel whose work is too small for its family's. It is AMD's widest
/// wave.
constexpr int least_group = 64;

struct gemm_tiles {
  /// The part of C that a work-item keeps in registers.
  int tile_rows = 0;
  int tile_cols = 0;
  /// The part of A that a group keeps in local memory and, in the GPU shape, the columns of B.
  int block_rows = 0;
  int depth = 0;
  int block_cols = 0;
  /// GPU shape: how many consecutive rows or columns of its tile a work-item reads in one access.
  int run = 0;
  int group = 1;
};
/// The GPU shape has a `small` tile, for products that the other would pad or spread too thinly.
gemm_tiles gemm_tiles_for(const kernel_target& target, bool small = false);

/// The side of a square that a group transposes.
int copy_tile_for(const kernel_target& target);

/// The most rows of y that a group of gemv computes.
int gemv_rows_for(const kernel_target& target);

/// GPU shape: the constants of substitute.cl.
struct substitution_tiles {
  int team;
  int step;
  int columns;

  int local_scalars() const { return step * (step + 2 * columns); }
  extent barriers(extent rows) const { return 2 * ceil_div(rows, step); }
};
/// With at most this many columns.
substitution_tiles substitution_tiles_for(const kernel_target& target, int team, int columns);
/// A triangle `is_short` if it has at most `least_group` rows.
substitution_tiles trsm_tiles_for(const kernel_target& target, bool for_vectors, bool is_short);
/// GPU shape: slabs.cl.
void write_slabs(program_writer& out, const gemm_tiles& t);
void write_substitution(program_writer& out, const substitution_tiles& t);

/// The largest triangle that one launch solves, for many right-hand sides or for a few vectors.
int trsm_block_for(const kernel_target& target, bool for_vectors = false);

/// CPU shape: declares the operand A, and includes the loops for y -= A x in its layout.
void write_gemv_loops(program_writer& out);

/// Includes swap_list.cl, and in the CPU shape swap_columns.cl, which needs `lanes`.
void write_swaps(program_writer& out);

/// Includes pivot_search.cl, and what that needs.
void write_pivot_search(program_writer& out);

/// Includes matrix.cl, and `lanes` with its loads from a matrix.
void write_matrix_lanes(program_writer& out);

}  // namespace clsolve::detail
