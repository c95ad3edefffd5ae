#pragma once

#include "runtime/launch.hpp"

namespace clsolve::detail {

/// For Blue's sums: 2^31 squares of numbers up to the limit have a finite sum, and so have the
/// shrunken ones.
constexpr double square_limit(element_type type) { return is_double(type) ? 0x1p480 : 0x1p44; }
constexpr double square_shrink(element_type type) { return is_double(type) ? 0x1p-600 : 0x1p-86; }
/// The 2-norm, from each group's part of each of the three sums in turn.
double norm_from_squares(const double* parts, extent groups, element_type type);

/// The grid for this many sums in each column of `x`. One work-item adds up a column's parts.
grid grid_for_sums(const executor& exec, const matrix_ref& x, extent sums);

/// The 2-norm, without overflow or underflow on the way. Waits.
double nrm2(executor& exec, const matrix_ref& x);

/// The same for each column of each member in turn, into a real vector. It only enqueues.
void column_norms(executor& exec, const matrix_ref& x, const matrix_ref& norms);

}  // namespace clsolve::detail
