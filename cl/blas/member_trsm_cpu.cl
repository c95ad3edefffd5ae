// Solves A X = B for a triangle in one launch, for small matrices and for batches. A is read in
// place. A task takes every `parts`-th strip of a member's right-hand sides, and members with more
// than `most_work` are left out.
KERNEL member_trsm(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   global scalar* b_buffer, global const long* b_table, long8 b_view,
                   long all_n, long all_cols, long upper, long unit,
                   long parts, long count, long most_work,
                   global int* counter, global lanes* room, long room_each) {
  global lanes* x = room + GROUP_X * room_each;
  FOR_TICKETS(task, count * parts, counter) {
    const long member = task / parts;
    const long n = rows_of(b_table, b_view, member, all_n);
    const long cols = cols_of(b_table, b_view, member, all_cols);
    if (!work_within(n, n, cols, most_work)) continue;
    const matrix l = as_lower(upper, sized_member(a_buffer, a_table, a_view, member, GENERAL), n);
    const matrix b =
        reversed_if(upper, sized_member(b_buffer, b_table, b_view, member, B_LAYOUT), n - 1);

    for (long j = task % parts * TILE_ROWS; j < cols; j += parts * TILE_ROWS) {
      const matrix mine = transposed(from(b, 0, j));
      const long width = lesser(cols - j, TILE_ROWS);
      load_strips(mine, width, n, n, x);
      for (long i = 0; i < n; i += TILE_COLS) {
        const factors rows = rows_in_matrix(from(l, i, 0), n - i);
        solve_tile(x, i, n, &rows, unit);
      }
      store_strip(mine, width, n, x);
    }
  }
}
