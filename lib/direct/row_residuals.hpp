#pragma once

#include <clsolve/csr.hpp>

#include "direct/front_factors.hpp"
#include "operator/refined.hpp"

namespace clsolve::detail {

/// Of the worst column.
struct residual_sizes {
  /// Row by row, so that no row's units hide another's error.
  double backward_error = 0;
  /// Of the system with its rows scaled, in the infinity norm.
  double relative_residual = 0;
};

/// Sets R = B - A X, with A conjugated if its values are. A's indices are the library's own. Waits.
residual_sizes measure_rows(executor& exec, const csr_ref& a, const front_factors::line_map& rows,
                            const matrix_ref& b, const matrix_ref& x, const matrix_ref& r);

/// Refines to a `backward_error` that is about the rounding of A's residual. It leaves the last
/// residual's sizes in `last`. `a`, `rows` and `last` must outlive the result.
refined_inverse refined_by_rows(const operator_ref& inverse, const csr_ref& a,
                                const front_factors::line_map& rows, residual_sizes& last);

}  // namespace clsolve::detail
