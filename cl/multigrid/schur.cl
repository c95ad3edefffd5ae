// Splits a saddle-point matrix K = [A B^H; B -C], whose unknowns may come in any order.

KERNEL take_diagonal(PLAIN(k), long rows, global scalar* diagonal) {
  if (is_extra_item()) return;
  OPEN(k);
  FOR_EACH(i, rows) {
    scalar sum = ZERO;
    FOR_ROW(e, k, i) sum += k.columns[e] == i ? k.values[e] : ZERO;
    diagonal[i] = sum;
  }
}

// The Schur complement is [B -C] times W = [diag(A)^-1 B^H; -I]. W's values have been gathered from
// K's, and this finishes them. Its rows are in K's order, and `places` is negative for those of B.
KERNEL finish_coupling(PLAIN(w), long rows, global const int* places,
                       global const scalar* diagonal) {
  if (is_extra_item()) return;
  OPEN(w);
  FOR_EACH(i, rows)
    FOR_ROW(e, w, i) w.values[e] = places[i] < 0 ? -ONE : divide(w.values[e], diagonal[i]);
}

// Counts the rows whose entries nearly cancel, as those of a differential operator do.
KERNEL count_balanced_rows(PLAIN(a), long rows, global int* count) {
  if (is_extra_item()) return;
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
