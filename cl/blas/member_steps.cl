// Small steps on batches whose members may differ in size.

// Makes each member's swaps, as laswp does, in all the rows of B. The lists lie as A's pivots do. A
// work-item takes whole columns.
KERNEL member_laswp(global scalar* a_buffer, global const long* a_table, long8 a_view,
                    global scalar* b_buffer, global const long* b_table, long8 b_view,
                    long all_rows, long all_cols,
                    global const int* swaps, long swaps_offset, long swaps_stride, long undo) {
  const matrix b = sized_member(b_buffer, b_table, b_view, GROUP_Z, GENERAL);
  const long n = rows_of(b_table, b_view, GROUP_Z, all_rows);
  const swap_list list = {
      swaps + swaps_offset + first_pivot_of(a_table, a_view, GROUP_Z, swaps_stride), n, 0, n, undo};
  FOR_EACH(j, cols_of(b_table, b_view, GROUP_Z, all_cols)) {
    for (long nth = 0; nth < n; ++nth) {
      const int2 swap = swap_at(list, nth);
      exchange(address(b, swap.x, j), address(b, swap.y, j));
    }
  }
}

KERNEL make_diagonal_real(global scalar* a_buffer, global const long* a_table, long8 a_view,
                          long all_rows) {
  const matrix a = sized_member(a_buffer, a_table, a_view, GROUP_Z, GENERAL);
  FOR_EACH(i, rows_of(a_table, a_view, GROUP_Z, all_rows))
    *address(a, i, i) = from_real(real_part(*address(a, i, i)));
}

// Copies each member, or writes out one triangle of it. The launch shares a member's elements.
KERNEL member_copy(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   global scalar* b_buffer, global const long* b_table, long8 b_view,
                   long all_rows, long all_cols, long lowest, long highest) {
  const matrix a = sized_member(a_buffer, a_table, a_view, GROUP_Z, GENERAL);
  const matrix b = sized_member(b_buffer, b_table, b_view, GROUP_Z, GENERAL);
  const long rows = rows_of(b_table, b_view, GROUP_Z, all_rows);
  FOR_EACH(at, rows * cols_of(b_table, b_view, GROUP_Z, all_cols)) {
    const long j = at / rows, i = at - j * rows;
    put(b, i, j, banded(a, i, j, lowest, highest));
  }
}
