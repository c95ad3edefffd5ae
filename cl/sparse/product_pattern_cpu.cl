// The same by Gustavson's method: each group has a mark for every column, which names the last row
// that had it. A task takes a stretch of rows.

// Lists row i's columns, writes one place past them, and returns how many there are.
INLINE long list_row(plain a, plain b, long i, global int* marks, global int* listed) {
  long count = 0;
  FOR_ROW(e, a, i) {
    long f = b.offsets[a.columns[e]];
    const long end = b.offsets[a.columns[e] + 1];
    // A branch on whether a column is new could not be predicted.
    ROLLED
    for (; f < end; ++f) {
      const int j = listed[count] = b.columns[f];
      count += marks[j] != i;
      marks[j] = (int)i;
    }
  }
  return count;
}

// The first launch, with no `columns`, counts. Each task also keeps as many of its rows as fit in
// its `share` of the pool, so the second launch need only copy those.
KERNEL mark_columns(PLAIN(a), PLAIN(b), long rows, long cols, long tasks, global int* counter,
                    global int* all_marks, global int* pool, long share, global int* offsets,
                    global int* columns) {
  OPEN(a);
  OPEN(b);
  global int* marks = all_marks + GROUP_X * (2 * cols + 1);
  global int* listed = marks + cols;
  for (long j = 0; j < cols; ++j) marks[j] = -1;
  FOR_TICKETS(task, tasks, counter) {
    global int* kept = pool + task * share;
    long before = 0;
    for (long i = rows * task / tasks, last = rows * (task + 1) / tasks; i < last; ++i) {
      const bool is_kept = columns && before + offsets[i + 1] - offsets[i] <= share;
      const long count = is_kept ? offsets[i + 1] - offsets[i] : list_row(a, b, i, marks, listed);
      if (!columns) offsets[i] = (int)count;
      global const int* from = is_kept ? kept + before : listed;
      global int* to = columns ? columns + offsets[i] : kept + before;
      before += count;
      for (long k = 0, end = columns || before <= share ? count : 0; k < end; ++k) to[k] = from[k];
    }
  }
}
