// Splits a saddle-point matrix K = [A B^H; B -C], whose unknowns may come in any order.

KERNEL take_diagonal(PLAIN(k), long rows, global scalar* diagonal) {
  OPEN(k);
  FOR_EACH(i, rows) {
    scalar sum = ZERO;
    FOR_ROW(e, k, i) sum += k.columns[e] == i ? k.values[e] : ZERO;
    diagonal[i] = sum;
  }
}

// Gives each row the sign of its diagonal entry, or 0 if that is negligible beside what eliminating
// its larger neighbours would leave there. No row of a definite matrix is so small.
KERNEL classify_rows(PLAIN(k), long rows, global const scalar* diagonal, global int* signs) {
  OPEN(k);
  FOR_EACH(i, rows) {
    const real own = real_part(diagonal[i]);
    real left = 0;
    FOR_ROW(e, k, i) {
      const real other = magnitude(diagonal[k.columns[e]]), entry = magnitude(k.values[e]);
      left += other > fabs(own) ? entry / other * entry : 0;
    }
    signs[i] = fabs(own) * 1000 <= left ? 0 : own < 0 ? -1 : 1;
  }
}

// The Schur complement is [B -C] times W = [diag(A)^-1 B^H; -I]. W's values have been gathered from
// K's, and this finishes them. Its rows are in K's order, and `places` is negative for those of B.
KERNEL finish_coupling(PLAIN(w), long rows, global const int* places,
                       global const scalar* diagonal) {
  OPEN(w);
  FOR_EACH(i, rows)
    FOR_ROW(e, w, i) w.values[e] = places[i] < 0 ? -ONE : divide(w.values[e], diagonal[i]);
}

// Counts the rows whose entries nearly cancel, as those of a differential operator do.
KERNEL count_balanced_rows(PLAIN(a), long rows, global int* count) {
  OPEN(a);
  int found = 0;
  FOR_EACH(i, rows) {
    scalar sum = ZERO;
    real size = 0;
    FOR_ROW(e, a, i) {
      sum += a.values[e];
      size += magnitude(a.values[e]);
    }
    found += 32 * magnitude(sum) < size;
  }
  if (found > 0) atomic_add(count, found);
}
