#pragma once

#include <clsolve/direct.hpp>
#include <clsolve/solver.hpp>

#include "solver/survey.hpp"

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
  /// For a complex matrix, without conjugation.
  bool symmetric = false;
  /// Whether LU is likely to find its pivots there with no matching.
  bool strong_diagonal = false;
  bool positive_diagonal = false;
  /// Whether the largest entries of the rows, or of the columns, differ by several digits.
  bool badly_scaled = false;
  /// 1 or -1 if that multiple of it is real, with a positive diagonal and no other positive entry.
  int m_matrix_sign = 0;

  /// Whether it could be positive definite.
  bool definite() const { return hermitian && positive_diagonal; }
  bool triangular() const { return (lower_triangular || upper_triangular) && full_diagonal; }
  /// From this density a dense factorization is the quickest, and at most doubles the memory.
  bool crowded() const { return 3 * nonzeros > size * size; }
};

/// Of complete sparse factors.
struct factor_size {
  double multiply_adds = 0;
  double entries = 0;
};

/// As `direct_options::progress`.
using phase_callback = std::function<bool(direct_phase, double)>;

/// What the choice of steps has to ask about a matrix. The answers may take an ordering or a
/// matching, so they are asked for only when they matter.
class matrix_analysis {
 public:
  virtual ~matrix_analysis() = default;

  virtual const matrix_facts& facts() const = 0;
  virtual const matrix_survey& survey() = 0;
  /// Whether null vectors are known.
  virtual bool is_singular() = 0;
  virtual bool matching_moves_rows() = 0;
  /// Of a sparse direct step. It throws if the ordering runs out of memory or is cancelled.
  virtual factor_size size_of_factors(const solver_step& step, const phase_callback& progress) = 0;
  /// The same if that has been asked before, and so takes no ordering.
  virtual std::optional<factor_size> known_size_of_factors(const solver_step& step) const = 0;
};

/// Throws unless `a` is square and finite.
matrix_facts inspect(const any_host_matrix& a, index_base base);

}  // namespace clsolve::detail
