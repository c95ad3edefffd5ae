// One pass of a stable merge sort of every row at once. A work-item finds where one entry goes, so
// the load is even however the rows' lengths are spread.

// How many of the sorted columns in [start, end) go before `key`.
INLINE long count_before(global const csr_index* columns, long start, long end, csr_index key,
                         bool ties_too) {
  long low = start;
  while (low < end) {
    const long middle = (low + end) / 2;
    if (columns[middle] < key || (ties_too && columns[middle] == key)) {
      low = middle + 1;
    } else {
      end = middle;
    }
  }
  return low - start;
}

// Merges pairs of sorted runs of `width` entries. A width of 0 sorts runs of RUN by counting.
KERNEL sort_pass(CSR_ROWS, long width, ARRAY(const csr_index, columns), ARRAY(const scalar, values),
                 ARRAY(csr_index, new_columns), ARRAY(scalar, new_values)) {
  OPEN_ARRAY(const csr_index, offsets);
  OPEN_ARRAY(const csr_index, columns);
  OPEN_ARRAY(const scalar, values);
  OPEN_ARRAY(csr_index, new_columns);
  OPEN_ARRAY(scalar, new_values);
  const long span = width == 0 ? RUN : 2 * width;

  FOR_EACH(entry, ROW_START(rows)) {
    const long row = row_of(entry, offsets, rows, base);
    const long start = entry - ((entry - ROW_START(row)) & (span - 1));
    const long end = lesser(start + span, ROW_START(row + 1));
    const long middle = lesser(start + width, end);
    const csr_index key = columns[entry];
    long place = start;
    if (width == 0) {
      for (long e = start; e < end; ++e)
        place += columns[e] < key || (columns[e] == key && e < entry);
    } else if (entry < middle) {
      place = entry + count_before(columns, middle, end, key, false);
    } else {
      place += entry - middle + count_before(columns, start, middle, key, true);
    }
    new_columns[place] = key;
    new_values[place] = values[entry];
  }
}
