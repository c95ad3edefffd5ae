#pragma once

#include "runtime/executor.hpp"

namespace clsolve::detail {

/// y = alpha x + beta y. A vector whose coefficient is zero is not read.
void combine(executor& exec, double alpha, const matrix_ref& x, double beta, const matrix_ref& y);

inline void assign(executor& exec, const matrix_ref& x, const matrix_ref& y) {
  combine(exec, 1, x, 0, y);
}
inline void set_zero(executor& exec, const matrix_ref& y) { combine(exec, 0, y, 0, y); }

/// Fixed pseudo-random numbers, of either sign and from 1/2 to 1 in size.
void fill_with_noise(executor& exec, const scratch& y);
/// y = x with each element multiplied by such a number.
void scramble(executor& exec, const matrix_ref& x, const scratch& y);

/// The 2-norm, without overflow or underflow on the way. Waits.
double norm(executor& exec, const matrix_ref& x);

}  // namespace clsolve::detail
