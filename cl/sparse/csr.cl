// The rows of the caller's CSR arrays, in their own index type and base.
typedef struct {
  global const csr_index* offsets;
  long rows, base;
} csr_rows;

// Where row i starts, counted from 0.
INLINE long row_start(csr_rows csr, long i) { return (long)csr.offsets[i] - csr.base; }

// The row that holds an entry.
INLINE long row_of(long entry, csr_rows csr) {
  long low = 0, high = csr.rows;
  while (high - low > 1) {
    const long middle = (low + high) / 2;
    if (row_start(csr, middle) <= entry) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

// For CPU tasks that take whole rows: the first of task `t`, such that each has about the same
// number of rows and entries together.
INLINE long first_row_of_task(long t, csr_rows csr) {
  const long before = (csr.rows + row_start(csr, csr.rows)) * t / GROUPS;
  long low = 0, high = csr.rows;
  while (low < high) {
    const long middle = (low + high) / 2;
    if (middle + row_start(csr, middle) < before) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
