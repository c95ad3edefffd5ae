// The transpose of a CSR matrix. Its rows first receive the numbers of their entries, in any order.
// Sorted, those give one result whatever that order was. The launches share the entries.

KERNEL count_columns(global const csr_index* columns, long first_column, long base, long entries,
                     global int* counts) {
  FOR_EACH(e, entries) atomic_inc(counts + ((long)columns[first_column + e] - base));
}

KERNEL deal_entries(global const csr_index* columns, long first_column, long base, long entries,
                    global const scalar* values, long first_value, long conjugated,
                    global int* places, global int* numbers, global scalar* dealt) {
  FOR_EACH(e, entries) {
    const int place = atomic_inc(places + ((long)columns[first_column + e] - base));
    numbers[place] = (int)e;
    dealt[place] = conjugated ? conjugate(values[first_value + e]) : values[first_value + e];
  }
}

// Counts the rows that end at each place. The sum of those up to an entry is its row.
KERNEL count_ends(global const csr_index* offsets, long first_offset, long base, long rows,
                  global int* ends) {
  FOR_EACH(i, rows) atomic_inc(ends + ((long)offsets[first_offset + i + 1] - base));
}

// `sums` are of the ends before each place.
KERNEL name_rows(long entries, global const int* sums, global int* numbers) {
  FOR_EACH(e, entries) numbers[e] = sums[numbers[e] + 1];
}
