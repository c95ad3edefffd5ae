#include "core/view.hpp"

#include "core/fail.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace clsolve::detail {
namespace {

// Sums of a few positions this large, in bytes, still fit in 64 bits.
constexpr extent max_position = extent{1} << 56;

bool in_range(extent position) { return position >= -max_position && position <= max_position; }

bool span_fits(extent count, extent stride) {
  return in_range(count) && in_range(stride) &&
         (count <= 1 || std::abs(stride) <= max_position / (count - 1));
}

}  // namespace

matrix_ref checked(const matrix_ref& view) {
  require(view.rows >= 0 && view.cols >= 0, "a view cannot be {} by {}", view.rows, view.cols);
  require(in_range(view.offset) && span_fits(view.rows, view.row_stride) &&
              span_fits(view.cols, view.col_stride),
          "a {} by {} view with strides {} and {} and offset {} is larger than any buffer",
          view.rows, view.cols, view.row_stride, view.col_stride, view.offset);
  return view;
}

matrix_ref matrix_ref::block(extent row, extent col, extent height, extent width) const {
  require(row >= 0 && col >= 0 && height >= 0 && width >= 0 && height <= rows - row &&
              width <= cols - col,
          "a {} by {} block at ({}, {}) does not fit in a {} by {} view", height, width, row, col,
          rows, cols);
  return {memory,
          type,
          height,
          width,
          row_stride,
          col_stride,
          offset + row * row_stride + col * col_stride,
          conjugated};
}

matrix_ref matrix_ref::column(extent col) const {
  require(!conjugated, "a column of a conjugated view is not a vector; use block() instead");
  return block(0, col, rows, 1);
}

operand_layout layout_of(const matrix_ref& a) {
  if (std::abs(a.row_stride) == 1) return operand_layout::column;
  return std::abs(a.col_stride) == 1 ? operand_layout::row : operand_layout::general;
}

bool prefers_columns(const matrix_ref& a) {
  if (a.rows == 1 || a.cols == 1) return a.cols == 1;
  return std::abs(a.row_stride) <= std::abs(a.col_stride);
}

matrix_ref reverse_rows(matrix_ref a) {
  a.offset += (a.rows - 1) * a.row_stride;
  a.row_stride = -a.row_stride;
  return a;
}

matrix_ref reverse_cols(const matrix_ref& a) { return reverse_rows(a.transposed()).transposed(); }

matrix_ref diagonal_of(matrix_ref a) {
  a.rows = std::min(a.rows, a.cols);
  a.cols = 1;
  a.row_stride += a.col_stride;
  return a;
}

matrix_ref as_matrix(matrix_ref array, extent rows, extent cols, extent stride) {
  array.rows = rows;
  array.cols = cols;
  array.col_stride = stride;
  return array;
}

footprint footprint_of(const matrix_ref& a) {
  const extent down = (a.rows - 1) * a.row_stride;
  const extent across = (a.cols - 1) * a.col_stride;
  return {a.offset + std::min<extent>(down, 0) + std::min<extent>(across, 0),
          a.offset + std::max<extent>(down, 0) + std::max<extent>(across, 0)};
}

bool overlaps_itself(const matrix_ref& a) {
  if (a.empty()) return false;
  const extent divisor = std::gcd(a.row_stride, a.col_stride);
  if (divisor == 0) return a.rows > 1 || a.cols > 1;
  // The shortest move that returns to the same place is this many rows and columns.
  return std::abs(a.col_stride) / divisor < a.rows && std::abs(a.row_stride) / divisor < a.cols;
}

void require_distinct(const matrix_ref& input, const matrix_ref& output, std::string_view names) {
  require(input.empty() || output.empty() || input.memory != output.memory ||
              input.offset != output.offset,
          "{} overlap; give the result a place of its own", names);
}

void require_size(const matrix_ref& x, extent size, std::string_view name) {
  require(x.rows == size, "{} has {} elements, but {} are needed", name, x.rows, size);
}

}  // namespace clsolve::detail
