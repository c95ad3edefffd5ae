// LU with partial pivoting of a panel that is too tall for one group's registers. A launch
// eliminates one column, and all its groups share the rows.
//
// Groups cannot wait for each other. So each leaves an offer: a copy of its best row for the next
// column. Every group of the next launch finds the pivot among the offers for itself. The last
// offer is the row that the pivot will displace. Launches read and write alternate sets of offers.

INLINE void copy_row(matrix a, long i, long cols, global scalar* to) {
  for (long c = 0; c < cols; ++c) to[c] = get(a, i, c);
}

// Swaps row i if need be, and eliminates its entry in column j.
INLINE void eliminate_in_row(matrix a, long i, long j, long cols, global const scalar* pivot_row,
                             global const scalar* swapped_in) {
  for (long c = 0; swapped_in && c < cols; ++c) put(a, i, c, swapped_in[c]);
  if (i == j || is_zero(pivot_row[j])) return;
  const scalar l = divide(get(a, i, j), pivot_row[j]);
  put(a, i, j, l);
  for (long c = j + 1; c < cols; ++c) put(a, i, c, minus_product(get(a, i, c), l, pivot_row[c]));
}

// With j = -1 it only makes the first offers.
MANY_REGISTERS KERNEL getrf_column(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long rows, long cols, long j,
    global int* swaps, long swaps_offset, long swaps_stride,
    long base, global scalar* offers, global int* offered_rows) {
  const matrix a = open_as_stored(a_buffer, a_table, a_view);
  const long old_set = (2 * GROUP_Z + (j & 1)) * (GROUPS + 1);
  const long new_set = (2 * GROUP_Z + (~j & 1)) * (GROUPS + 1);
  local candidates scratch;

  candidate offer = {-1, -1};
  FOR_GROUP(g, old_set, j < 0 ? 0 : old_set + GROUPS) {
    if (offered_rows[g] >= 0) consider(&offer, pivot_size(offers[g * cols + j]), offered_rows[g]);
  }
  const int row = best_row(offer, &scratch);
  SYNC();
  global const scalar* pivot_row = offers + (old_set + greater(row, 0) / GROUP % GROUPS) * cols;
  global const scalar* displaced = offers + (old_set + GROUPS) * cols;

  candidate best = {-1, -1};
  FOR_EACH(i, rows) {
    if (i == j) swaps[swaps_offset + GROUP_Z * swaps_stride + j] = (int)base + row;
    if (i >= j && j >= 0)
      eliminate_in_row(a, i, j, cols, pivot_row, i == j ? pivot_row : i == row ? displaced : 0);
    if (i > j && j + 1 < cols) consider(&best, pivot_size(get(a, i, j + 1)), (int)i);
    if (i == j + 1) copy_row(a, i, cols, offers + (new_set + GROUPS) * cols);
  }
  const int next = best_row(best, &scratch);
  if (ITEM == 0) offered_rows[new_set + GROUP_X] = next;
  if (next >= 0 && next == best.row) copy_row(a, next, cols, offers + (new_set + GROUP_X) * cols);
}
