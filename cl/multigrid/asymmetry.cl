// How far a matrix is from its adjoint. Its rows are sorted.

// The conjugate of the entry that mirrors entry e of row i.
INLINE scalar mirror_of(plain a, long i, long e) {
  const long f = position_in(a, a.columns[e], (int)i);
  return f >= 0 ? conjugate(a.values[f]) : ZERO;
}

// Sets bit 1 of *found if a sampled row differs from its column, and bit 0 unless that is only
// towards unknowns in no aggregate, such as those whose rows were replaced by the identity's.
KERNEL find_asymmetry(PLAIN(a), long samples, long spacing, global const int* aggregates,
                      global const scalar* pivots, global int* found) {
  OPEN(a);
  int bits = 0;
  FOR_EACH(k, samples) {
    const long i = sampled_row(k, spacing);
    FOR_ROW(e, a, i) {
      if (magnitude(a.values[e] - mirror_of(a, i, e)) * 16384 <= magnitude(pivots[i])) continue;
      bits |= aggregates && (aggregates[i] < 0 || aggregates[a.columns[e]] < 0) ? 2 : 3;
    }
  }
  if (bits) atomic_or(found, bits);
}

INLINE bool differ_greatly(real one, real other) { return one > 2 * other || other > 2 * one; }

// Adds to *balance the sampled entries that differ greatly from their mirror images, less twice
// those that would if each row were divided by its pivot.
KERNEL compare_scalings(PLAIN(a), long samples, long spacing, global const scalar* pivots,
                        global int* balance) {
  OPEN(a);
  int count = 0;
  FOR_EACH(k, samples) {
    const long i = sampled_row(k, spacing);
    FOR_ROW(e, a, i) {
      const real entry = magnitude(a.values[e]), mirror = magnitude(mirror_of(a, i, e));
      const real own = magnitude(pivots[i]), other = magnitude(pivots[a.columns[e]]);
      // Entries that may be rounding errors say nothing.
      if (entry * 16384 <= own || mirror * 16384 <= other) continue;
      count += differ_greatly(entry, mirror) - 2 * differ_greatly(entry / own, mirror / other);
    }
  }
  if (count != 0) atomic_add(balance, count);
}

// Pure convection by upwind differences has a skew part as large as the pivot. This sets bit 0 of
// *balance if a sampled row has a third of that. Above that bit it adds twice the rows that have two
// thirds, less the others.
KERNEL weigh_convection(PLAIN(a), long samples, long spacing, global const scalar* pivots,
                        global int* balance) {
  OPEN(a);
  int count = 0, any_skew = 0;
  FOR_EACH(k, samples) {
    const long i = sampled_row(k, spacing);
    real skew = 0;
    FOR_ROW(e, a, i) {
      const scalar mirror = mirror_of(a, i, e);
      const real one = magnitude(a.values[e] - mirror);
      const real other = magnitude(a.values[e] - conjugate(mirror));
      skew += one < other ? one : other;
    }
    count += 3 * skew > 2 * magnitude(pivots[i]) ? 2 : -1;
    any_skew |= 3 * skew > magnitude(pivots[i]);
  }
  if (count != 0) atomic_add(balance, 2 * count);
  if (any_skew) atomic_or(balance, 1);
}

// Gives `mirrors` the adjoint's values on A's pattern.
KERNEL mirror_rows(PLAIN(a), long rows, global scalar* mirrors) {
  OPEN(a);
  FOR_EACH(i, rows) FOR_ROW(e, a, i) mirrors[e] = mirror_of(a, i, e);
}
