#pragma once

#include <clsolve/device.hpp>

#include "core/numbers.hpp"

#include <algorithm>
#include <bit>

namespace clsolve::detail {

/// A profile's block sizes, fitted to one scalar type and to local memory. Generators write them
/// into the source and launchers cut the work by them.
struct tiles {
  bool cpu;
  /// Work-items in a group.
  int group;
  /// Scalars that one arithmetic instruction handles.
  int lanes;

  /// The part of C that a work-item of the update keeps in registers.
  int tile_rows;
  int tile_cols;
  /// The part of A that a group of the update keeps in local memory, and (GPU) the columns of B.
  int update_rows;
  int update_depth;
  int update_cols;
  /// GPU: how many consecutive rows or columns of its tile a work-item reads in one access.
  int run;

  /// The rows of y that a group of the vector update computes.
  int vector_rows;
  /// The largest triangle of `solve_strip`.
  int strip_block;
  /// The largest triangle that is held whole in local memory, by `substitute` or `cholesky_block`.
  int local_block;
  /// The right-hand sides that a group of `substitute` takes.
  int substitute_cols;
  /// The side of a square that a group of `copy` transposes.
  int copy_tile;
  /// The columns that a group of `swap_rows` takes.
  int swap_cols;
  /// The longest sparse row that a sorting network takes, and (GPU) that local memory does.
  int short_row;
  int sort_tile;
  /// GPU: the most entries that a work-item takes from one side of a row, if its team can be
  /// larger.
  int row_share;
  /// The places that a work-item adds to its team's hash table for one side of a row.
  int table_share;
  int widest_team;
  bool one_launch;
  /// The largest bucket of `small_batch`, or 0 if none fits.
  int small_order;
  /// The scalars that fit in local memory.
  int room;
};

/// The buckets of `small_batch` are the powers of two from this.
constexpr int smallest_bucket = 4;
/// Whether a bucket also has a fully unrolled program for its largest order. Beyond 8, drivers take
/// too long to build one.
constexpr bool has_exact_program(const tiles& t, int order) { return t.cpu && order <= 8; }
/// The right-hand sides that `small_batch` holds at a time.
constexpr int small_columns(const tiles& t, int order) { return t.cpu ? 16 : std::min(order, 8); }
/// The systems that a group of `small_batch` takes at a time, or 0 if they do not fit.
int small_systems(const tiles& t, int order);

/// The classes of row length between `short_row` and `sort_tile`, each twice the last.
constexpr int sort_classes(const tiles& t) {
  return std::countr_zero(static_cast<unsigned>(t.sort_tile / t.short_row));
}
/// The words before the done flags of a schedule that runs in one launch.
constexpr int progress_header = 3;

/// The fewest bytes of local memory that a profile may have.
constexpr int least_local_memory = 1 << 14;

tiles tiles_for(const device_profile& profile, element_type scalar);

/// Throws unless kernels can be generated from `profile`.
void validate(const device_profile& profile);

}  // namespace clsolve::detail
