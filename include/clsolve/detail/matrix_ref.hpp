#pragma once

#include <clsolve/types.hpp>

namespace clsolve::detail {

/// A view with its element type as a value. Everything inside the library works on these, so each
/// algorithm is compiled once. A vector is one column.
struct matrix_ref {
  cl_mem memory = nullptr;
  element_type type = element_type::float32;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t row_stride = 1;
  std::int64_t col_stride = 1;
  std::int64_t offset = 0;
  bool conjugated = false;

  bool empty() const noexcept { return rows == 0 || cols == 0; }

  matrix_ref transposed() const noexcept {
    return {memory, type, cols, rows, col_stride, row_stride, offset, conjugated};
  }
  matrix_ref conjugate() const noexcept {
    return {memory,     type,       rows,   cols,
            row_stride, col_stride, offset, is_complex(type) && !conjugated};
  }
  /// Throws unless the block lies inside the view.
  matrix_ref block(std::int64_t row, std::int64_t col, std::int64_t height,
                   std::int64_t width) const;
  /// Throws if the view is conjugated, which a vector cannot be.
  matrix_ref column(std::int64_t col) const;
};

/// Returns `view`, or throws if an extent is negative or the position of an element overflows.
matrix_ref checked(const matrix_ref& view);

/// Which part of a matrix a triangular view uses.
struct triangle {
  bool upper = false;
  bool unit = false;

  triangle transposed() const noexcept { return {!upper, unit}; }
};

}  // namespace clsolve::detail
