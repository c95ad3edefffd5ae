// Lowers found[0] to the first row whose offsets fall or pass `capacity`, and raises found[1] to
// the length of the longest row. The launch shares the rows.
KERNEL check_offsets(global const csr_index* offsets, long first_offset, long rows, long base,
                     long capacity, global int* found) {
  offsets += first_offset;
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
KERNEL check_columns(global const csr_index* offsets, long first_offset, long rows, long base,
                     global const csr_index* columns, long first_column,
                     long cols, global int* found) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  columns += first_column;
  FOR_EACH(entry, row_start(csr, rows)) {
    const long column = columns[entry];
    if (column < base || column - base >= cols) {
      atomic_min(found, (int)row_of(entry, csr));
      break;
    }
  }
}

// Adds to *falls the entries whose column is below the one before it in the same row. Those that
// open a row are counted with the rest and then taken off, so that no entry has to find its row.
KERNEL count_falls(global const csr_index* offsets, long first_offset, long rows, long base,
                   global const csr_index* columns, long first_column,
                   global uint* falls) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  columns += first_column;
  uint count = 0;
  FOR_EACH(e, row_start(csr, rows) - 1) count += columns[e + 1] < columns[e];
  FOR_EACH(i, rows) {
    const long e = row_start(csr, i);
    if (e > 0 && e < row_start(csr, i + 1)) count -= columns[e] < columns[e - 1];
  }
  if (count != 0) atomic_add(falls, count);
}

// Copies the pattern into the form of plain.cl.
KERNEL copy_pattern(global const csr_index* offsets, long first_offset, long rows, long base,
                    global const csr_index* columns, long first_column,
                    global int* new_offsets, global int* new_columns) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  FOR_EACH(i, rows + 1) new_offsets[i] = (int)row_start(csr, i);
  FOR_EACH(e, row_start(csr, rows)) new_columns[e] = (int)(columns[first_column + e] - base);
}
