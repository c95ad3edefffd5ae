// A stable sort of each row. A task takes a stretch of rows and passes over those that are sorted.
// Runs of RUN entries are sorted by counting, which has no branch to mispredict, and then merged.

typedef struct {
  global csr_index* columns;
  global scalar* values;
} entries;

INLINE void move(entries to, long i, entries from, long j) {
  to.columns[i] = from.columns[j];
  to.values[i] = from.values[j];
}

INLINE bool is_sorted(global const csr_index* columns, long start, long end) {
  for (long e = start + 1; e < end; ++e)
    if (columns[e] < columns[e - 1]) return false;
  return true;
}

INLINE void sort_run(entries a, long start, int length) {
  csr_index keys[RUN];
  scalar held[RUN];
  int rank[RUN];
  for (int i = 0; i < RUN; ++i) {
    keys[i] = i < length ? a.columns[start + i] : 0;
    rank[i] = 0;
  }
  for (int j = 0; j < length; ++j) {
    held[j] = a.values[start + j];
    for (int i = 0; i < RUN; ++i) rank[i] += (keys[j] < keys[i]) | ((keys[j] == keys[i]) & (j < i));
  }
  for (int i = 0; i < length; ++i) {
    a.columns[start + rank[i]] = keys[i];
    a.values[start + rank[i]] = held[i];
  }
}

// Merges [start, middle) and [middle, end), with `spare` to hold the first.
INLINE void merge(entries a, entries spare, long start, long middle, long end) {
  for (long e = start; e < middle; ++e) move(spare, e, a, e);
  long left = start, right = middle;
  for (long out = start; left < middle; ++out) {
    if (right < end && a.columns[right] < spare.columns[left]) {
      move(a, out, a, right++);
    } else {
      move(a, out, spare, left++);
    }
  }
}

// The spare arrays may be null if no row is longer than RUN.
KERNEL sort_rows(CSR_ROWS, ARRAY(csr_index, columns), ARRAY(scalar, values),
                 global csr_index* spare_columns, global scalar* spare_values) {
  OPEN_ARRAY(const csr_index, offsets);
  OPEN_ARRAY(csr_index, columns);
  OPEN_ARRAY(scalar, values);
  const entries a = {columns, values};
  const entries spare = {spare_columns, spare_values};
  FOR_EACH(i, rows) {
    const long start = ROW_START(i), end = ROW_START(i + 1);
    if (is_sorted(columns, start, end)) continue;
    for (long run = start; run < end; run += RUN) sort_run(a, run, (int)lesser(end - run, RUN));
    for (long width = RUN; width < end - start; width *= 2)
      for (long run = start; run + width < end; run += 2 * width)
        merge(a, spare, run, run + width, lesser(run + 2 * width, end));
  }
}
