#pragma once

#include <clsolve/detail/matrix_ref.hpp>

#include "core/numbers.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace clsolve::detail {

/// The direction in which neighbours are adjacent in memory, forwards or backwards.
enum class operand_layout : std::uint8_t { general, column, row };

operand_layout layout_of(const matrix_ref& a);

/// The layout for a kernel that only walks down columns: `column` or `general`.
inline operand_layout column_layout(const matrix_ref& a) {
  return a.row_stride == 1 || a.row_stride == -1 ? operand_layout::column : operand_layout::general;
}

/// The same for one that needs them to run forwards.
inline operand_layout forward_layout(const matrix_ref& a) {
  return a.row_stride == 1 ? operand_layout::column : operand_layout::general;
}

/// Whether stepping down a column moves less far in memory than stepping along a row.
bool prefers_columns(const matrix_ref& a);

/// Whether a vector's elements follow each other in memory.
inline bool is_contiguous(const matrix_ref& x) { return x.rows <= 1 || x.row_stride == 1; }

/// A batch with the extents of `a` that fills a buffer, column after column.
inline matrix_ref packed_like(const matrix_ref& a, cl_mem memory) {
  return matrix_ref{memory, a.type, a.rows, a.cols, 1, a.rows}.batched(a.count, a.rows * a.cols);
}

inline matrix_ref row_range(const matrix_ref& a, extent first, extent count) {
  return a.block(first, 0, count, a.cols);
}
inline matrix_ref col_range(const matrix_ref& a, extent first, extent count) {
  return a.block(0, first, a.rows, count);
}

/// The same elements with the last row, or column, first.
matrix_ref reverse_rows(matrix_ref a);
matrix_ref reverse_cols(const matrix_ref& a);

/// The main diagonal, as a vector.
matrix_ref diagonal_of(matrix_ref a);

/// `count` members of a batch from `first` on. A single matrix, which a batch shares, is unchanged.
matrix_ref member_range(matrix_ref a, extent first, extent count);

/// The diagonals j - i that an operation touches. By default, all.
struct band {
  static constexpr extent unbounded = extent{1} << 60;
  extent lowest = -unbounded;
  extent highest = unbounded;

  band transposed() const { return {-highest, -lowest}; }
  /// As seen by the block that starts at `(row, col)`.
  band from(extent row, extent col) const { return {lowest + row - col, highest + row - col}; }
  bool covers(const matrix_ref& a) const { return lowest <= 1 - a.rows && highest >= a.cols - 1; }
};

/// The entries that a triangle stores.
inline band band_of(triangle part) {
  const band upper{.lowest = part.unit ? 1 : 0};
  return part.upper ? upper : upper.transposed();
}

/// The lowest and highest positions that a view, which is not empty, touches in its buffer.
struct footprint {
  extent first;
  extent last;
};
footprint footprint_of(const matrix_ref& a);

/// A row of a `shape_table`, on the host and the device: `lines` columns or rows, each `length`
/// long and `leading` after the one before.
struct varied_member {
  extent offset = 0;
  extent length = 0;
  extent lines = 0;
  extent leading = 0;
  /// The sum of the earlier members' min(rows, cols).
  extent first_pivot = 0;
};

/// What an `offset_table` or a `shape_table` is inside.
struct member_offsets {
  matrix_ref on_device;
  footprint range{};
  bool repeats = false;
  /// Only a `shape_table` has these.
  std::optional<std::vector<varied_member>> varied;
  extent pivots = 0;
};

/// A view of members that differ in size has the greatest of their extents. One of its strides is
/// 1, and the other is this.
constexpr extent each_members_own = extent{1} << 32;

inline bool is_varied(const matrix_ref& a) { return a.table != nullptr && a.table->varied; }

/// Member k of any batch, as a single matrix.
matrix_ref member_of(matrix_ref a, extent k);

/// Whether two of a view's elements are one place in memory. Members placed by a table count as
/// overlapping only if two have the same offset.
bool overlaps_itself(const matrix_ref& a);

/// Throws if an input and an output start at the same element. Other overlaps are not detected.
void require_distinct(const matrix_ref& input, const matrix_ref& output, std::string_view names);

/// Throws unless `input` has a member for each of `output`'s, or is one matrix that they share.
void require_same_count(const matrix_ref& input, const matrix_ref& output);

/// Throws if `a` is a batch.
void require_single(const matrix_ref& a, std::string_view operation);

/// Throws unless the vector `x` has `size` elements.
void require_size(const matrix_ref& x, extent size, std::string_view name);

}  // namespace clsolve::detail
