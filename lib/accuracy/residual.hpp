#pragma once

#include "operator/operator.hpp"

namespace clsolve::detail {

/// Finds a matrix's residuals.
class residual_finder {
 public:
  residual_finder() = default;
  residual_finder(const residual_finder&) = delete;
  residual_finder& operator=(const residual_finder&) = delete;
  virtual ~residual_finder() = default;

  /// R = B - A X, and the sizes of its rows, S = |A| |X| + |B|. R may be B. A view with no memory
  /// is left out, and for B that means zero. Only enqueues.
  virtual void find(executor& exec, const matrix_ref& b, const matrix_ref& x, const matrix_ref& r,
                    const matrix_ref& s) = 0;

  /// Whether R is summed in doubled precision. Otherwise S is only a random sample of the sizes.
  virtual bool is_exact() const { return true; }

  /// For each unknown, the first of its *part*: the unknowns that are in the same units, as far as
  /// the coefficients show. Two are in one part if a row has coefficients of like size for both,
  /// and their own rows feel that row's unknown in turn.
  /// Null unless the matrix is sparse.
  virtual cl_mem parts(executor& /*exec*/) { return nullptr; }
  /// Gives each unknown the largest magnitude that X has in its part, or else in all. X and Y are
  /// scratch arrays of one shape.
  virtual void spread_maxima(executor& exec, const matrix_ref& x, bool by_parts,
                             const matrix_ref& y);
};

/// S = |A| 1, and R = -A 1 unless it has no memory, for a square A.
void find_row_sums(executor& exec, residual_finder& a, const matrix_ref& s,
                   const matrix_ref& r = {});

/// It holds `a`, and goes by the values that `a` has now.
std::shared_ptr<residual_finder> residuals_of(const operator_ref& a);

}  // namespace clsolve::detail
