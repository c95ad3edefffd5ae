// The coarsest level is solved by its inverse, which takes one launch. It is held column-major.

// One group inverts A by Gauss-Jordan elimination on the diagonal. A pivot that is within `noise`
// of its row's mass belongs to a null vector, and is replaced by the row's size. That fixes one
// unknown of a singular system and keeps the inverse definite. `lines` has room for two rows.
KERNEL invert_coarsest(PLAIN(a), long n, global const scalar* pivots, global real* masses,
                       scalar noise, global scalar* lines, global scalar* inverse) {
  if (is_extra_item()) return;
  OPEN(a);
  global scalar* column = lines;
  global scalar* row = lines + n;
  FOR_GROUP(i, 0, n) {
    for (long j = 0; j < n; ++j) inverse[i + j * n] = ZERO;
    FOR_ROW(e, a, i) inverse[i + a.columns[e] * n] = a.values[e];
  }
  for (long k = 0; k < n; ++k) {
    SYNC_ALL();
    const real mass = masses[k];
    const scalar found = inverse[k + k * n];
    const bool null = magnitude(found) <= real_part(noise) * mass;
    const scalar reciprocal = divide(ONE, null ? pivots[k] : found);
    SYNC_ALL();
    FOR_GROUP(i, 0, n) {
      column[i] = i == k ? -reciprocal : times(inverse[i + k * n], reciprocal);
      row[i] = i == k ? ONE : inverse[k + i * n];
      inverse[i + k * n] = inverse[k + i * n] = ZERO;
      if (i > k) masses[i] += squared(column[i]) * mass;
    }
    SYNC_ALL();
    for (long j = 0; j < n; ++j) {
      const scalar factor = row[j];
      FOR_GROUP(i, 0, n) inverse[i + j * n] = minus_product(inverse[i + j * n], column[i], factor);
    }
  }
  SYNC_ALL();
  // The cycle's right-hand sides have been divided by the pivots.
  for (long j = 0; j < n; ++j)
    FOR_GROUP(i, 0, n) inverse[i + j * n] = times(inverse[i + j * n], pivots[j]);
}

KERNEL solve_coarsest(long n, global const scalar* inverse, global const scalar* b,
                      global scalar* x, long first_x) {
  if (is_extra_item()) return;
  FOR_EACH(i, n) {
    scalar sum = ZERO;
    for (long j = 0; j < n; ++j) sum = plus_product(sum, inverse[i + j * n], b[j]);
    x[first_x + i] = sum;
  }
}
