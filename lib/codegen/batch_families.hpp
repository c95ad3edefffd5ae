#pragma once

#include "codegen/family.hpp"

// The family of cl/batch.

namespace clsolve::detail {

namespace families {
extern const family sparse_batch;
}  // namespace families

/// Its parameter `method`.
enum class member_method : std::uint8_t { factors, cg, bicgstab };

/// How the factors' upper triangle follows from the lower.
enum class factor_mirror : std::uint8_t { none, symmetric, hermitian };

/// The lists of a `batch_plan`, which describes them.
namespace batch_list {
enum : int {
  starts,
  sources,
  offsets,
  placed_columns,
  field,
  row_places,
  column_places,
  levels,
  column_starts,
  rows_of_entries,
  columns_of_entries,
  row_starts,
  in_rows,
  of_pivots,
  of_entries,
  pair_starts,
  pairs,
  count
};
}

/// What the kernel finds of each member.
namespace member_figure {
enum : int {
  residual,
  backward_error,
  row_error,
  forward_error,
  /// For an iteration: the same with each part on its own scale.
  error_of_parts,
  iterations,
  /// The largest backward error of the probe's solves, other than its last.
  error_of_factors,
  /// These are flags.
  not_finite,
  not_positive,
  count
};
}

/// The members that a group takes at a time, if the batch `is_wide` enough to fill its lanes.
inline int lanes_of_members(const kernel_target& target, bool is_wide) {
  return is_wide ? target.lanes() : 1;
}

/// A level of very sparse factors has little for many work-items to do.
inline int group_for_members(const kernel_target& target, member_method method) {
  const int whole = target.group(families::sparse_batch);
  return method == member_method::factors ? std::min(whole, 64) : whole;
}

}  // namespace clsolve::detail
