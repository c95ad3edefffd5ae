#pragma once

#include "blas/vector.hpp"
#include "core/list.hpp"

// A row's size is |A| |x| + |b| there, and its error is its residual over its size (Oettli and
// Prager). Unlike a norm of the residual, these errors do not depend on anybody's units.

namespace clsolve::detail {

/// The most that one row's error may be. Errors are uneven, so this is more than the tolerance.
double row_error_limit(double tolerance, element_type type);

struct row_errors {
  /// Their 2-norm over what the tolerance allows.
  double excess = 0;
  bool any_above_limit = false;
  /// Whether some row's b is not zero, but smaller than the residual that the row may have.
  bool any_b_below_limit = false;

  bool hold() const { return excess <= 1 && !any_above_limit; }
};

/// Tests the residual `r`, given `products` = |A| |x|. With each row divided by its size, ||r||
/// must be about `tolerance` times ||b|| at most, and no row may be far worse than the rest. A
/// row's size is raised to its floor, unless `floors` is empty. Waits.
row_errors test_rows(executor& exec, const work_vector& r, const work_vector& products,
                     const matrix_ref& b, const device_array& floors, double tolerance);

/// The moduli of each row's terms, on the host.
struct row_sizes {
  list<double> residual;
  list<double> b;
  /// |A| |x| + |b|
  list<double> size;
};
row_sizes read_row_sizes(executor& exec, const work_vector& r, const work_vector& products,
                         const matrix_ref& b);

}  // namespace clsolve::detail
