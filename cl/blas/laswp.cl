// The launch shares the columns.
KERNEL swap_two_rows(global scalar* a_buffer, global const long* a_table, long8 a_view,
                     long cols, long row, long other_row) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  FOR_EACH(j, cols) exchange(address(a, row, j), address(a, other_row, j));
}
