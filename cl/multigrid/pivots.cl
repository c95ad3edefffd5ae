// A row's pivot is the sum of its magnitudes, with the sign of its diagonal entry. Dividing by it
// puts a definite matrix's eigenvalues between 0 and 1, so the smoother needs no estimate of them.
// If there is one `mode`, the sum is weighted by it, which undoes a scaling of the unknowns.
//
// A row's mass is the size of the terms that were added up to make it. Rounding errors are about
// epsilon times that, and a coarse row that is no larger stands for a null vector.

INLINE scalar sign_of(scalar a) { return is_zero(a) ? ONE : a / modulus(a); }

INLINE real ratio_in(global const real* mode, long j, long i) {
  return mode && mode[i] != 0 && mode[j] != 0 ? fabs(mode[j] / mode[i]) : 1;
}

// R is the restriction that made this level. On the first, which has no `fine_masses`, a row with
// a zero diagonal entry gets a zero pivot, which is a fault, and one that does not sum to zero sets
// *grounded.
KERNEL find_pivots(PLAIN(a), PLAIN(r), long rows, global const real* mode,
                   global const real* fine_masses, global scalar* pivots, global real* masses,
                   global int* grounded) {
  OPEN(a);
  OPEN(r);
  bool any_sum = false;
  FOR_EACH(i, rows) {
    scalar diagonal = ZERO, sum = ZERO;
    real size = 0;
    FOR_ROW(e, a, i) {
      diagonal += a.columns[e] == i ? a.values[e] : ZERO;
      sum += a.values[e];
      size += magnitude(a.values[e]) * ratio_in(mode, a.columns[e], i);
    }
    any_sum |= magnitude(sum) > 4 * REAL_EPSILON * size;
    real mass = size;
    if (fine_masses) {
      mass = 0;
      FOR_ROW(e, r, i) mass += squared(r.values[e]) * fine_masses[r.columns[e]];
      if (size <= 8 * REAL_EPSILON * mass) size = mass > 0 ? mass : 1;
    } else if (is_zero(diagonal)) {
      size *= 0;
    }
    pivots[i] = sign_of(diagonal) * size;
    masses[i] = mass;
  }
  if (grounded && any_sum) atomic_or(grounded, 1);
}

// In a matrix that has been divided by its pivots, gives each null row a diagonal entry of 1.
KERNEL fill_null_rows(PLAIN(a), long rows) {
  OPEN(a);
  FOR_EACH(i, rows) {
    real size = 0;
    FOR_ROW(e, a, i) size += magnitude(a.values[e]);
    FOR_ROW(e, a, i) if (size <= 16 * REAL_EPSILON && a.columns[e] == i) a.values[e] = ONE;
  }
}
