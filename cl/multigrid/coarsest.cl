// The coarsest level is solved by its inverse, which takes one launch. It is held column-major.

// A load cannot pass a store, so a GPU loads several columns first, which wait for memory together.
enum { COLUMNS = CPU_SHAPE ? 1 : 16 / PARTS };

// For a row's entries in those, or in as many as are `left`.
INLINE void eliminate(global scalar* entries, long stride, scalar factor, global const scalar* row,
                      long left) {
  scalar made[COLUMNS];
  UNROLLED(c, COLUMNS) {
    const long j = c == 0 ? 0 : lesser(c, left - 1);
    made[c] = minus_product(entries[j * stride], factor, row[j]);
  }
  UNROLLED(c, COLUMNS) if (c == 0 || IS_LESS(c, left)) entries[c * stride] = made[c];
}

// One group inverts A by Gauss-Jordan elimination on the diagonal. A pivot that is within `noise`
// of its row's mass belongs to a null vector, and is replaced by the row's size. That fixes one
// unknown of a singular system and keeps the inverse definite. `lines` has room for two rows.
MANY_REGISTERS KERNEL invert_coarsest(PLAIN(a), long n, global const scalar* pivots,
                                      global real* masses, scalar noise, global scalar* lines,
                                      global scalar* inverse) {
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
    for (long j = 0; j < n; j += COLUMNS)
      FOR_GROUP(i, 0, n) eliminate(inverse + i + j * n, n, column[i], row + j, n - j);
  }
  SYNC_ALL();
  // The cycle's right-hand sides have been divided by the pivots.
  for (long j = 0; j < n; ++j)
    FOR_GROUP(i, 0, n) inverse[i + j * n] = times(inverse[i + j * n], pivots[j]);
}

KERNEL solve_coarsest(long n, long team_wanted, global const scalar* inverse, global const scalar* b,
                      global scalar* x, long first_x) {
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted);
  FOR_EACH(at, (n * team + GROUP - 1) / GROUP * GROUP) {
    const long i = team_of(at, team);
    scalar sum = ZERO;
    for (long j = place_in(team); j < (i < n ? n : 0); j += team)
      sum = plus_product(sum, inverse[i + j * n], b[j]);
    sum = team_sum(sum, team, scratch);
    if (i < n && place_in(team) == 0) x[first_x + i] = sum;
  }
}
