#pragma once

#include <clsolve/detail/matrix_ref.hpp>

#include "core/numbers.hpp"

#include <string_view>

namespace clsolve::detail {

/// The direction in which neighbours are adjacent in memory, forwards or backwards.
enum class operand_layout : std::uint8_t { general, column, row };

operand_layout layout_of(const matrix_ref& a);

/// The layout for a kernel that only walks down columns: `column` or `general`.
inline operand_layout column_layout(const matrix_ref& a) {
  return a.row_stride == 1 || a.row_stride == -1 ? operand_layout::column : operand_layout::general;
}

/// Whether stepping down a column moves less far in memory than stepping along a row.
bool prefers_columns(const matrix_ref& a);

/// Whether a vector's elements follow each other in memory.
inline bool is_contiguous(const matrix_ref& x) { return x.rows <= 1 || x.row_stride == 1; }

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

/// The start of an array as a column-major matrix whose columns are `stride` apart.
matrix_ref as_matrix(matrix_ref array, extent rows, extent cols, extent stride);

/// The lowest and highest positions that a view, which is not empty, touches in its buffer.
struct footprint {
  extent first;
  extent last;
};
footprint footprint_of(const matrix_ref& a);

/// Whether two of a view's elements are one place in memory.
bool overlaps_itself(const matrix_ref& a);

/// Throws if an input and an output start at the same element. Other overlaps are not detected.
void require_distinct(const matrix_ref& input, const matrix_ref& output, std::string_view names);

/// Throws unless the vector `x` has `size` elements.
void require_size(const matrix_ref& x, extent size, std::string_view name);

}  // namespace clsolve::detail
