#pragma once

#include <clsolve/host_matrix.hpp>

// Reordering and scaling that make a sparse matrix easier to factor. This is graph work, on the
// host. Each function throws `error` unless its matrix is square and finite.

namespace clsolve {

enum class ordering {
  natural,
  reverse_cuthill_mckee,
  minimum_degree,
  multicolour,
  nested_dissection  ///< Only in a library that was built with Scotch.
};

/// Turns A x = b into B y = c, where
/// B(i, j) = row_scales[i] A(row_order[i], column_order[j]) column_scales[j].
/// The scales are powers of two, so they round nothing.
class preparation {
 public:
  /// The one that changes nothing.
  CLSOLVE_API explicit preparation(std::int64_t size);

  const std::vector<std::int32_t>& row_order() const noexcept { return parts_.row_order; }
  const std::vector<std::int32_t>& column_order() const noexcept { return parts_.column_order; }
  const std::vector<double>& row_scales() const noexcept { return parts_.row_scales; }
  const std::vector<double>& column_scales() const noexcept { return parts_.column_scales; }

  /// This one, followed by one that was made for its B.
  CLSOLVE_API preparation then(const preparation& next) const;

  /// B from A, as a sparse matrix.
  template <class T>
  CLSOLVE_API host_matrix<T> matrix(const host_matrix<T>& a) const;
  /// c from b.
  template <class T>
  CLSOLVE_API std::vector<T> right_hand_side(const std::vector<T>& b) const;
  /// x from y.
  template <class T>
  CLSOLVE_API std::vector<T> solution(const std::vector<T>& y) const;

  /// Not part of the API.
  struct parts {
    std::vector<std::int32_t> row_order;
    std::vector<std::int32_t> column_order;
    std::vector<double> row_scales;
    std::vector<double> column_scales;
  };
  explicit preparation(parts made) : parts_(std::move(made)) {}

 private:
  parts parts_;
};

/// Orders the rows so that the product of the diagonal's moduli is largest, and scales so that
/// those are near 1 and no entry is much larger (Duff and Koster; MC64). If no order gives a
/// diagonal without zeros, throws `error_code::numerical_failure`, naming a row or column counted
/// from `base`.
template <class T>
CLSOLVE_API preparation match_diagonal(const host_matrix<T>& a, index_base base = index_base::zero);

/// Scales so that the largest modulus in each row and column is near 1 (Ruiz). A symmetric or
/// Hermitian matrix stays so. LAPACK: geequb or heequb, which scale in one pass.
template <class T>
CLSOLVE_API preparation equilibrate(const host_matrix<T>& a);

/// Orders rows and columns alike, so that the entries lie near the diagonal. It suits ILU(k).
template <class T>
CLSOLVE_API preparation reverse_cuthill_mckee(const host_matrix<T>& a);

/// Orders rows and columns alike, so that complete factors have little fill (AMD).
template <class T>
CLSOLVE_API preparation minimum_degree(const host_matrix<T>& a);

/// Orders rows and columns alike, in a few colours whose rows have no entry in each other's
/// columns. ILU0 and IC0 then have a level for each colour, which suits a GPU, but take more
/// iterations.
template <class T>
CLSOLVE_API preparation multicolour(const host_matrix<T>& a);

}  // namespace clsolve
