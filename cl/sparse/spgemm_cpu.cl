// The same by Gustavson's method: each group has a sum for every column. A task takes a stretch of
// rows. Sums outside C's pattern are never read.

// B's columns come in runs of `run` consecutive ones.
INLINE void add_row(plain a, plain b, long i, global scalar* sums, const int run) {
  FOR_ROW(e, a, i) {
    const scalar factor = a.values[e];
    const long end = b.offsets[a.columns[e] + 1];
    ROLLED
    for (long f = b.offsets[a.columns[e]]; f < end; f += run) {
      global scalar* to = sums + b.columns[f];
      scalar made[6];
      UNROLLED(k, 6) if (k < run) made[k] = plus_product(to[k], factor, b.values[f + k]);
      UNROLLED(k, 6) if (k < run) to[k] = made[k];
    }
  }
}

KERNEL add_products(PLAIN(a), PLAIN(b), PLAIN(c), long rows, long cols, long run, long tasks,
                    global int* counter, global scalar* all_sums) {
  OPEN(a);
  OPEN(b);
  OPEN(c);
  global scalar* sums = all_sums + GROUP_X * cols;
  for (long j = 0; j < cols; ++j) sums[j] = ZERO;
  FOR_TICKETS(task, tasks, counter) {
    for (long i = rows * task / tasks, last = rows * (task + 1) / tasks; i < last; ++i) {
      FOR_ROW(e, c, i) sums[c.columns[e]] = ZERO;
      // Rigid bodies have six modes or three, and the vertices of edge elements four fields or three.
      if (run == 6) {
        add_row(a, b, i, sums, 6);
      } else if (run == 4) {
        add_row(a, b, i, sums, 4);
      } else if (run == 3) {
        add_row(a, b, i, sums, 3);
      } else {
        add_row(a, b, i, sums, 1);
      }
      FOR_ROW(e, c, i) c.values[e] = sums[c.columns[e]];
    }
  }
}
