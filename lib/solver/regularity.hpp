#pragma once

#include "krylov/restarts.hpp"
#include "krylov/row_errors.hpp"
#include "solver/system_matrix.hpp"

// Telling a solution from an x that has only grown until b is lost in the rounding of A x.

namespace clsolve::detail {

/// Of the parts of the system in which the terms of A x nearly cancel, the greatest residual, with
/// its rounding, relative to what drives that part. Zero if there are none. `x` holds moduli.
/// It is stricter for a `direct` method, which can stop part way to infinity at a boosted pivot,
/// and whose corrections are cheap. Rows far below their `noise_floors` are left out.
double residual_where_terms_cancel(const any_host_matrix& a, const list<double>& x,
                                   const row_sizes& rows, const list<double>& noise_floors,
                                   double epsilon, bool direct);

/// Whether the method can solve for random right-hand sides, which it cannot if A is singular.
/// Each solve has the limit, the restart and the progress callback of `options`.
bool solves_random_systems(krylov_method method, executor& exec, system_matrix& a,
                           const operator_ref& m, krylov_options options);

}  // namespace clsolve::detail
