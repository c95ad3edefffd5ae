#pragma once

#include <clsolve/csr.hpp>

#include "direct/front_factors.hpp"
#include "operator/refined.hpp"

namespace clsolve::detail {

/// Backward errors row by row, so that no row's units hide another's error.
class row_residuals {
 public:
  /// `factors` are those of `a` or, if `transposed`, of its transpose. A is conjugated if its
  /// values are, and its indices are the library's own.
  row_residuals(const csr_ref& a, const front_factors& factors, bool transposed)
      : a_(a), rows_(factors.map_of(transposed)), columns_(factors.map_of(!transposed)) {}

  /// A `residual_measure`. Waits.
  backward_errors measure(executor& exec, const matrix_ref& b, const matrix_ref& x,
                          const matrix_ref& r);
  /// The last one's residual over b, with the rows scaled, in the infinity norm and the worst
  /// column.
  double relative_residual() const { return relative_residual_; }
  /// The same for x over b, with both scaled.
  double magnification() const { return magnification_; }

  /// Refines by this measure, which must outlive the result.
  refined_inverse refined(const operator_ref& inverse);

 private:
  csr_ref a_;
  front_factors::line_map rows_;
  front_factors::line_map columns_;
  double relative_residual_ = 0;
  double magnification_ = 0;
};

}  // namespace clsolve::detail
