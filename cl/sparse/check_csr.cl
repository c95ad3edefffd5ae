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

// Adds to *falls the entries whose column is below the one before it in the same row. Those that
// open a row are counted with the rest and then taken off, so that no entry has to find its row.
KERNEL count_falls(CSR_ROWS, ARRAY(const csr_index, columns), global uint* falls) {
  OPEN_ARRAY(const csr_index, offsets);
  OPEN_ARRAY(const csr_index, columns);
  uint count = 0;
  FOR_EACH(e, ROW_START(rows) - 1) count += columns[e + 1] < columns[e];
  FOR_EACH(i, rows) {
    const long e = ROW_START(i);
    if (e > 0 && e < ROW_START(i + 1)) count -= columns[e] < columns[e - 1];
  }
  if (count != 0) atomic_add(falls, count);
}
