// A row's pivot is the sum of its magnitudes, with the sign of its diagonal entry. Dividing by it
// puts a definite matrix's eigenvalues between 0 and 1, so the smoother needs no estimate of them.
//
// A row's mass is the size of the terms that were added up to make it. Rounding errors are about
// epsilon times that, and a coarse row that is no larger stands for a null vector.

INLINE scalar sign_of(scalar a) { return is_zero(a) ? ONE : a / modulus(a); }

// R is the restriction that made this level. On the first, which has no `fine_masses`, a row with
// a zero diagonal entry gets a zero pivot, which is a fault.
KERNEL find_pivots(PLAIN(a), PLAIN(r), long rows, global const real* fine_masses,
                   global scalar* pivots, global real* masses) {
  if (is_extra_item()) return;
  OPEN(a);
  OPEN(r);
  FOR_EACH(i, rows) {
    scalar diagonal = ZERO;
    real size = 0;
    FOR_ROW(e, a, i) {
      diagonal += a.columns[e] == i ? a.values[e] : ZERO;
      size += magnitude(a.values[e]);
    }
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
}
