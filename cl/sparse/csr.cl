// The caller's CSR arrays, in their own index type and base.

#define CSR_ROWS ARRAY(const csr_index, offsets), long rows, long base

// Where row i starts, counted from 0.
#define ROW_START(i) ((long)offsets[i] - base)

// The row that holds an entry.
INLINE long row_of(long entry, global const csr_index* offsets, long rows, long base) {
  long low = 0, high = rows;
  while (high - low > 1) {
    const long middle = (low + high) / 2;
    if (ROW_START(middle) <= entry) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

// For CPU tasks that take whole rows: the first of task `t`, such that each has about the same
// number of rows and entries together.
INLINE long first_row_of_task(long t, global const csr_index* offsets, long rows, long base) {
  const long before = (rows + ROW_START(rows)) * t / GROUPS;
  long low = 0, high = rows;
  while (low < high) {
    const long middle = (low + high) / 2;
    if (middle + ROW_START(middle) < before) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
