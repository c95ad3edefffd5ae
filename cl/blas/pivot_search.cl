// The search for a column's pivot, by one group.

typedef struct {
  real size[GROUP];
  int row[GROUP];
} candidates;

// NaN counts as infinite, so that it becomes the pivot and is reported.
INLINE real pivot_size(scalar value) {
  const real size = magnitude(value);
  return size == size ? size : (real)INFINITY;
}

// The first row in [first, last) with the largest entry in column 0 of x, or -1 if there are no
// rows. The whole group calls this, and every work-item gets the result.
INLINE int pivot_row(matrix x, long first, long last, local candidates* scratch) {
  real best = -1;
  int row = -1;
  for (long i = first + ITEM * LANES; i < last; i += GROUP * LANES) {
    // A new maximum is rare, so one comparison rules out a whole vector.
    if (LANES > 1 && all_at_most(lanes_magnitude(get_lanes(x, i, 0, last - i)), best)) continue;
    for (long k = i; k < lesser(i + LANES, last); ++k) {
      const real size = pivot_size(get(x, k, 0));
      if (size > best) {
        best = size;
        row = (int)k;
      }
    }
  }
  if (GROUP == 1) return row;

  // Each round leaves a sixteenth of the candidates, since barriers cost more than comparisons.
  // Unless this loop is unrolled, PoCL skips the block that follows it in getrf.
#pragma unroll
  for (int count = GROUP; count > 1; count = (count + 15) / 16) {
    const int survivors = (count + 15) / 16;
    if (ITEM < count) {
      scratch->size[ITEM] = best;
      scratch->row[ITEM] = row;
    }
    SYNC();
    if (ITEM < survivors || survivors == 1) {
      for (int k = ITEM % survivors; k < count; k += survivors) {
        if (scratch->size[k] > best || (scratch->size[k] == best && scratch->row[k] < row)) {
          best = scratch->size[k];
          row = scratch->row[k];
        }
      }
    }
    SYNC();
  }
  return row;
}
