#pragma once

#include "support/reference.hpp"

// Test matrices in the manner of LAPACK's, and plain references for them.

namespace clsolve::test {

/// U S V^H, with random unitary U and V and singular values that fall geometrically from 1 to
/// 1 / `condition`. With `definite`, V is U.
table with_condition(random_source& random, extent n, long double condition, bool complex,
                     bool definite);

/// Entry (i, j) times `row_step`^i times `col_step`^j times `scale`.
table scaled(table a, long double scale, long double row_step = 1, long double col_step = 1);

long double host_one_norm(const table& a);

/// 1 / (||A|| ||A^-1||) in the 1-norm, by Gauss-Jordan elimination.
double host_reciprocal_condition(const table& a);

/// How many times too large an estimate of that may be. It is 4, except for the few matrices that
/// mislead Hager's method on the host too.
double estimate_bound(const table& a);

/// Each entry as T holds it.
template <class T>
table rounded(table a) {
  for (extent j = 0; j < a.cols(); ++j)
    for (extent i = 0; i < a.rows(); ++i) a(i, j) = number(narrow<T>(a(i, j)));
  return a;
}

table times(const table& a, const table& b);

/// LAPACK's ratio ||C - A B|| / (||A|| ||B|| u) in the 1-norm, where u is the unit roundoff.
double lapack_ratio(const table& a, const table& b, const table& c, double epsilon);

/// LAPACK's ratio for a factorization, ||C - A B|| / (n ||C|| u).
double lapack_factor_ratio(const table& a, const table& b, const table& c, double epsilon);

}  // namespace clsolve::test
