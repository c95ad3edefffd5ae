// Begins a cycle: y = b over the pivots.
KERNEL divide_by_pivots(long n, global const scalar* pivots, global const scalar* b, long first_b,
                        long increment, long conjugated, global scalar* y) {
  FOR_EACH(i, n) {
    const scalar value = b[first_b + i * increment];
    y[i] = divide(conjugated ? conjugate(value) : value, pivots[i]);
  }
}

// If the constant is a null vector, these two take it out of a cycle's b and of its x. Rounding
// puts a little of it into every residual, which the coarse levels would magnify until CG diverged.
KERNEL sum_elements(long n, global const scalar* x, global scalar* partial_sums, long second) {
  local scalar scratch[GROUP];
  scalar sum = ZERO;
  FOR_EACH(i, n) sum += x[i];
  store_partial_sum(sum, second, partial_sums, scratch);
}

INLINE scalar total_of(global const scalar* partial_sums, local scalar* scratch) {
  scalar part = ZERO;
  FOR_GROUP(g, 0, GROUPS) part += partial_sums[g];
  return group_sum(part, true, scratch);
}

// Sums come in two sets, those of b and then those of x. The `second` time, x gets the mean of b
// over a pivot, so that the cycle stays definite. Nothing changes once new values have left the
// matrix `grounded`. All ranks together have `total` rows.
KERNEL subtract_mean(long n, long total, global scalar* x, global const scalar* partial_sums,
                     long second, global const scalar* pivots, global const int* grounded) {
  local scalar scratch[GROUP];
  const scalar of_b = total_of(partial_sums, scratch);
  const scalar own = total_of(partial_sums + second * GROUPS, scratch);
  const scalar excess = second ? own - divide(of_b, pivots[0]) : own;
  const scalar mean = *grounded ? ZERO : excess / (real)total;
  FOR_EACH(i, n) x[i] -= mean;
}
