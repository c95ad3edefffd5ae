// The smoothed prolongator P = (I - omega D^-1 A) T, and the restriction.
//
// `modes` has a row of `count` near-null values for each unknown; null means a single mode of ones.
// On aggregate J, T is the modes times the inverse of the triangle that makes them orthonormal
// there. Those triangles are the next level's modes.

// Gives each aggregate the upper triangle of its modes' inner products. Its members are among the
// columns of its first row of R. A team takes a product.
KERNEL multiply_modes(PLAIN(r), long total, long count, long team_wanted,
                      global const int* aggregates, global const real* modes,
                      global real* coarse_modes) {
  OPEN(r);
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted);
  FOR_EACH(at, (total * count * count * team + GROUP - 1) / GROUP * GROUP) {
    const long place = team_of(at, team), row = place / count, aggregate = row / count;
    const long p = row - aggregate * count, q = place - row * count;
    real sum = 0;
    if (aggregate < total && q >= p) {
      FOR_SHARE(e, r, aggregate * count, team) {
        const long i = r.columns[e];
        if (aggregates[i] == aggregate) sum += modes[i * count + p] * modes[i * count + q];
      }
    }
    sum = real_part(team_sum(from_real(sum), team, scratch));
    if (aggregate < total && place_in(team) == 0) coarse_modes[place] = sum;
  }
}

// Replaces those by their Cholesky factor. A mode that depends on the earlier ones there gets a row
// of zeros.
KERNEL factor_modes(long total, long count, global real* coarse_modes) {
  FOR_EACH(aggregate, total) {
    global real* t = coarse_modes + aggregate * count * count;
    for (long p = 0; p < count; ++p) {
      const real square = t[p * count + p];
      for (long q = p; q < count; ++q) {
        real sum = t[p * count + q];
        ROLLED
        for (long k = 0; k < p; ++k) sum -= t[k * count + p] * t[k * count + q];
        const real root = q == p && sum > 64 * REAL_EPSILON * square ? sqrt(sum) : 0;
        t[p * count + q] = q == p ? root : t[p * count + p] > 0 ? sum / t[p * count + p] : 0;
      }
    }
  }
}

// Where the columns of an aggregate start in row i of P, or `otherwise`.
INLINE long place_of(plain p, long i, long column, long count, long otherwise) {
  long found = otherwise;
  ROLLED
  for (long f = p.offsets[i]; f < p.offsets[i + 1]; f += count)
    found = p.columns[f] == column ? f : found;
  return found;
}

INLINE void add_modes(global scalar* to, scalar factor, global const real* modes, long j,
                      long count) {
  // Intel's GPU compiler crashes on this shortcut.
  if (CPU_SHAPE && !modes) {
    *to += factor;
    return;
  }
  ROLLED
  for (long m = 0; m < count; ++m) to[m] += factor * (modes ? modes[j * count + m] : 1);
}

// Multiplies a row by the inverse of an upper triangle.
INLINE void divide_by_triangle(global scalar* row, global const real* t, long count) {
  ROLLED
  for (long q = 0; q < count; ++q) {
    scalar sum = row[q];
    ROLLED
    for (long k = 0; k < q; ++k) sum -= row[k] * t[k * count + q];
    row[q] = t[q * count + q] > 0 ? sum / t[q * count + q] : ZERO;
  }
}

// A neighbour whose aggregate is not in the row's pattern counts as a member of the row's own, so
// P still reproduces the modes. With `mirrors` it smooths by the adjoint, for the restriction.
KERNEL smooth_prolongator(PLAIN(a), PLAIN(p), long rows, global const int* aggregates,
                          global const scalar* pivots, scalar omega, global const scalar* mirrors,
                          long count, global const real* modes, global const real* coarse_modes) {
  OPEN(a);
  OPEN(p);
  FOR_EACH(i, rows) {
    if (aggregates[i] < 0) continue;
    const scalar factor = divide(-omega, pivots[i]);
    const long own = place_of(p, i, aggregates[i] * count, count, 0);
    FOR_ROW(f, p, i) p.values[f] = ZERO;
    add_modes(p.values + own, ONE, modes, i, count);
    FOR_ROW(e, a, i) {
      const long j = a.columns[e];
      if (aggregates[j] < 0) continue;
      const long place = place_of(p, i, aggregates[j] * count, count, own);
      const scalar term = times(factor, a.values[e]);
      const scalar moved = mirrors ? times(conjugate(factor), mirrors[e]) : term;
      add_modes(p.values + place, moved, modes, j, count);
      if (mirrors) add_modes(p.values + own, conjugate(term) - moved, modes, j, count);
    }
    for (long f = p.offsets[i]; modes && f < p.offsets[i + 1]; f += count)
      divide_by_triangle(p.values + f, coarse_modes + p.columns[f] * count, count);
  }
}

// R = P^H, whose pattern is known.
KERNEL take_adjoint(PLAIN(p), PLAIN(r), long rows, long team_wanted, long count) {
  OPEN(p);
  OPEN(r);
  const int team = team_size(team_wanted);
  FOR_EACH(at, rows * team) {
    const long i = team_of(at, team), mode = (uint)i % (uint)count;
    FOR_SHARE(e, r, i, team)
      r.values[e] = conjugate(p.values[place_of(p, r.columns[e], i - mode, count, 0) + mode]);
  }
}
