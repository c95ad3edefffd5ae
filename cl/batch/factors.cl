// LU with planned pivots, by Crout's method. L has a unit diagonal, and U's is kept as reciprocals.
// The pivots of a level do not depend on each other, so the group shares them.
//
// Every loop with a barrier in cl/batch runs at least once, and has one exit. PoCL copies all the
// code that follows a barrier that may be skipped, and would take hours to build the kernel.

// Where a level starts. In the CPU shape each pivot is a level, which keeps the order local.
INLINE long level_start(plan p, long level) { return CPU_SHAPE ? level : list_of(p, LEVELS)[level]; }

// A pivot of zero gets a reciprocal of zero, which leaves its unknown out. Returns the pivot.
INLINE lanes take_pivot(plan p, room w, long k) {
  global const int* starts = list_of(p, ROW_STARTS);
  global const int* in_row = list_of(p, IN_ROWS);
  lanes pivot = w.a[list_of(p, OF_PIVOTS)[k]];
  ROLLED
  for (long f = starts[k]; f < starts[k + 1]; ++f)
    pivot = lanes_minus_product(pivot, w.lower[in_row[2 * f]], w.upper[in_row[2 * f]]);
  w.reciprocals[k] = quotient_if(1, spread(ONE), pivot);
  return pivot;
}

// Entry e of L, and the entry of U that lies across the diagonal from it.
INLINE void take_entries(plan p, room w, long e, long pivot, long mirror) {
  global const int* starts = list_of(p, PAIR_STARTS);
  global const int* pairs = list_of(p, PAIRS);
  global const int* sources = list_of(p, OF_ENTRIES) + 2 * e;
  lanes below = w.a[sources[0]], above = w.a[sources[1]];
  if (mirror == UNMIRRORED) {
    ROLLED
    for (long f = 2 * (long)starts[e]; f < 2 * (long)starts[e + 1]; f += 2) {
      below = lanes_minus_product(below, w.lower[pairs[f]], w.upper[pairs[f + 1]]);
      above = lanes_minus_product(above, w.lower[pairs[f + 1]], w.upper[pairs[f]]);
    }
  } else {
    ROLLED
    for (long f = 2 * (long)starts[e]; f < 2 * (long)starts[e + 1]; f += 2)
      below = lanes_minus_product(below, w.lower[pairs[f]], w.upper[pairs[f + 1]]);
    above = mirror == HERMITIAN ? lanes_conjugate(below) : below;
  }
  w.lower[e] = lanes_times(below, w.reciprocals[pivot]);
  w.upper[e] = above;
}

// Flags the lanes that have a pivot that is not positive.
INLINE reals factor_members(plan p, room w, long mirror) {
  global const int* starts = list_of(p, COLUMN_STARTS);
  reals is_not_positive = 0;
  long level = 0;
  do {
    const long first = level_start(p, level), last = level_start(p, level + 1);
    FOR_GROUP(k, first, last)
      is_not_positive = lanes_real_part(take_pivot(p, w, k)) > 0 ? is_not_positive : (reals)1;
    SYNC_ALL();
    FOR_GROUP(e, starts[first], starts[last])
      take_entries(p, w, e, CPU_SHAPE ? level : list_of(p, COLUMNS_OF_ENTRIES)[e], mirror);
    SYNC_ALL();
  } while (++level < p.levels);
  return largest_in_group(is_not_positive, w.scratch);
}

// x = (L U)^-1 b, where x may be b.
INLINE void apply_factors(plan p, room w, global const lanes* b, global lanes* x) {
  global const int* row_starts = list_of(p, ROW_STARTS);
  global const int* in_row = list_of(p, IN_ROWS);
  long level = 0;
  do {
    FOR_GROUP(k, level_start(p, level), level_start(p, level + 1)) {
      lanes sum = b[k];
      ROLLED
      for (long f = row_starts[k]; f < row_starts[k + 1]; ++f)
        sum = lanes_minus_product(sum, w.lower[in_row[2 * f]], x[in_row[2 * f + 1]]);
      x[k] = sum;
    }
    SYNC_ALL();
  } while (++level < p.levels);
  global const int* starts = list_of(p, COLUMN_STARTS);
  global const int* rows = list_of(p, ROWS_OF_ENTRIES);
  do {
    FOR_GROUP(k, level_start(p, level - 1), level_start(p, level)) {
      lanes sum = x[k];
      // The nearest unknown was found last, so it is taken last.
      ROLLED
      for (long e = starts[k + 1]; e > starts[k]; --e)
        sum = lanes_minus_product(sum, w.upper[e - 1], x[rows[e - 1]]);
      x[k] = lanes_times(sum, w.reciprocals[k]);
    }
    SYNC_ALL();
  } while (--level > 0);
}
