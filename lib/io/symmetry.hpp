#pragma once

#include <clsolve/matrix_market.hpp>

#include <complex>
#include <cstdint>
#include <type_traits>

namespace clsolve::detail {

/// Entry (j, i) of a matrix with this symmetry, given entry (i, j).
template <class T>
T mirrored(matrix_symmetry symmetry, const T& value) {
  if constexpr (!std::is_floating_point_v<T>)
    if (symmetry == matrix_symmetry::hermitian) return std::conj(value);
  return symmetry == matrix_symmetry::skew_symmetric ? -value : value;
}

/// The row from which a file with this symmetry stores a column.
inline std::int64_t first_stored_row(matrix_symmetry symmetry, std::int64_t col) {
  if (symmetry == matrix_symmetry::general) return 0;
  return symmetry == matrix_symmetry::skew_symmetric ? col + 1 : col;
}

}  // namespace clsolve::detail
