// Lowers found[0] to the first row whose offsets fall or pass `capacity`, and raises found[1] to the
// length of the longest row. The launch shares the rows.
KERNEL check_offsets(CSR_ROWS, long capacity, global int* found) {
  OPEN_ARRAY(const csr_index, offsets);
  long longest = 0;
  FOR_EACH(i, rows) {
    const long start = offsets[i], end = offsets[i + 1];
    if (start < base || end < start || end - base > capacity || end - start > INT_MAX) {
      atomic_min(found, (int)i);
      break;
    }
    longest = greater(longest, end - start);
  }
  if (longest > 0) atomic_max(found + 1, (int)longest);
}

// Lowers found[0] to the first row with a column out of range. The launch shares the entries.
KERNEL check_columns(CSR_ROWS, ARRAY(const csr_index, columns), long cols, global int* found) {
  OPEN_ARRAY(const csr_index, offsets);
  OPEN_ARRAY(const csr_index, columns);
  FOR_EACH(entry, ROW_START(rows)) {
    const long column = columns[entry];
    if (column < base || column - base >= cols) {
      atomic_min(found, (int)row_of(entry, offsets, rows, base));
      break;
    }
  }
}
