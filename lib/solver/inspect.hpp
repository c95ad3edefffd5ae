#pragma once

#include <clsolve/solver.hpp>

#include "core/numbers.hpp"

namespace clsolve::detail {

/// What the choice of a method goes by. Stored zeros do not count as entries.
struct matrix_facts {
  extent size = 0;
  extent nonzeros = 0;
  bool lower_triangular = true;
  bool upper_triangular = true;
  bool full_diagonal = false;
  /// To within rounding.
  bool hermitian = true;
  /// If it is not: the row and the column of the first entry that shows it.
  std::pair<extent, extent> unmirrored = {};
  bool positive_diagonal = false;
  /// Whether the largest entries of the rows, or of the columns, differ by several digits.
  bool badly_scaled = false;

  /// Whether it could be positive definite.
  bool definite() const { return hermitian && positive_diagonal; }
  bool triangular() const { return (lower_triangular || upper_triangular) && full_diagonal; }
  /// From this density a dense factorization is the quickest, and at most doubles the memory.
  bool crowded() const { return 3 * nonzeros > size * size; }
};

/// Throws unless `a` is square and finite.
matrix_facts inspect(const any_host_matrix& a, index_base base);

}  // namespace clsolve::detail
