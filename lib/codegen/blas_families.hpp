#pragma once

#include "codegen/family.hpp"

// The families of cl/blas, and the block sizes that their launchers cut the work by.

namespace clsolve::detail {

namespace families {
extern const family vector;
extern const family permute;
extern const family moduli;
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
};
gemm_tiles gemm_tiles_for(const kernel_target& target);

/// The most rows of y that a group of gemv computes.
int gemv_rows_for(const kernel_target& target);

/// The right-hand sides that a group of trsm takes.
int trsm_columns_for(const kernel_target& target);
/// The largest triangle that one launch of trsm solves.
int trsm_block_for(const kernel_target& target);
/// The order, at most `limit`, of a triangle that local memory holds whole. The GPU shape leaves
/// space for trsm's right-hand sides.
int local_triangle_for(const kernel_target& target, int limit);

/// Includes matrix.cl, and `lanes` with its loads from a matrix.
void write_matrix_lanes(program_writer& out);

}  // namespace clsolve::detail
