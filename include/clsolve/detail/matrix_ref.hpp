#pragma once

#include <clsolve/types.hpp>

namespace clsolve::detail {

struct member_offsets;

/// A view with its element type as a value. Everything inside the library works on these, so each
/// algorithm is compiled once. A vector is one column, and a single matrix is a batch of one.
struct matrix_ref {
  cl_mem memory = nullptr;
  element_type type = element_type::float32;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t row_stride = 1;
  std::int64_t col_stride = 1;
  std::int64_t offset = 0;
  bool conjugated = false;
  /// Member k is further on by `k * member_stride`, or by entry `first_in_table + k` of the table.
  std::int64_t count = 1;
  std::int64_t member_stride = 0;
  const member_offsets* table = nullptr;
  std::int64_t first_in_table = 0;

  bool empty() const noexcept { return rows == 0 || cols == 0 || count == 0; }

  CLSOLVE_API matrix_ref transposed() const noexcept;
  CLSOLVE_API matrix_ref conjugate() const noexcept;
  /// Throws unless the block lies inside the view.
  CLSOLVE_API matrix_ref block(std::int64_t row, std::int64_t col, std::int64_t height,
                               std::int64_t width) const;
  /// Throws if the view is conjugated or a batch, which a vector cannot be.
  CLSOLVE_API matrix_ref column(std::int64_t col) const;
  /// These throw if the view is a batch already.
  CLSOLVE_API matrix_ref batched(std::int64_t members, std::int64_t stride) const;
  CLSOLVE_API matrix_ref batched(const member_offsets& offsets) const;
};

/// Returns `view`, or throws if an extent is negative or the position of an element overflows.
CLSOLVE_API matrix_ref checked(const matrix_ref& view);

/// Which part of a matrix a triangular view uses.
struct triangle {
  bool upper = false;
  bool unit = false;

  triangle transposed() const noexcept { return {!upper, unit}; }
};

}  // namespace clsolve::detail
