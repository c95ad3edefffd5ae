// LU with partial pivoting, by the steps of look_ahead.cl. The swaps count rows from `base`, the
// place of A in the whole matrix.

// Applies a panel of `done` columns to the columns of A, which has the panel's rows.
INLINE void apply_panel(matrix a, long rows, long cols, swap_list swaps, global lanes* l, long done,
                        global lanes* u) {
  const long pitch = pitch_for(done);
  for (long left = 0; left < cols; left += TILE_ROWS) {
    const long width = lesser(cols - left, TILE_ROWS);
    const matrix mine = transposed(from(a, 0, left));
    global lanes* x = u + in_strips(left, 0, pitch);
    if (a.layout != ROW_MAJOR || left == 0)
      swap_in_columns(a, swaps, left, a.layout == ROW_MAJOR ? cols : left + width);
    load_strips(mine, width, done, pitch, x);
    for (long i = 0; i < done; i += TILE_COLS) {
      const factors rows_of_l = rows_in_strips(l, pitch, i, false);
      solve_tile(x, i, done, &rows_of_l, true);
    }
    store_strip(mine, width, done, x);
  }
  subtract_strips(from(a, done, 0), rows - done, cols, cols, l + in_strips(done, 0, pitch), u,
                  false, done);
}

KERNEL getrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
             long rows, long cols, long first, long done, long width, long count, long most_work,
             global int* swaps, long swaps_offset, long swaps_stride, long base,
             global uint* codes, long first_code, global int* counter,
             global lanes* last_panel, global lanes* next_panel, long room_each,
             global lanes* rows_of_u, long u_each) {
  global lanes* u = rows_of_u + GROUP_X * u_each;
  const long tasks = done == 0 ? count : count_tasks(cols - first, width);
  task_start last = {0, 0};
  FOR_TICKETS(task, tasks, counter) {
    const long member = done == 0 ? task : 0;
    const long m = rows_of(a_table, a_view, member, rows) - first;
    const long n = cols_of(a_table, a_view, member, cols) - first;
    const matrix a = from(as_stored(sized_member(a_buffer, a_table, a_view, member, A_LAYOUT)),
                          first, first);
    global int* list =
        swaps + swaps_offset + first_pivot_of(a_table, a_view, member, swaps_stride) + first;
    if (done > 0) {
      const long left = start_of_task(&last, task, n, width);
      const swap_list earlier = {list - done, done, base + first - done, m + done, false};
      apply_panel(from(a, -done, left), m + done, end_of_task(left, n, width) - left, earlier,
                  last_panel, done, u);
    }
    if (done == 0 ? work_within(m, n, lesser(m, n), most_work) : task == 0 && width > 0)
      factor_panel(a, m, lesser(width, n), next_panel + (done == 0 ? GROUP_X * room_each : 0), u,
                   list, codes + first_code + member, base + first);
  }
}

// Makes in each panel's columns the swaps of all the later panels. The first panel has
// `first_width` columns, and the others `width`.
KERNEL swap_in_panels(global scalar* a_buffer, global const long* a_table, long8 a_view,
                      long rows, long steps, long first_width, long width,
                      global const int* swaps, long swaps_offset, long base, global int* counter) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  FOR_TICKETS(task, (steps - first_width + width - 1) / width, counter) {
    const long end = first_width + task * width;
    const swap_list later = {swaps + swaps_offset + end, steps - end, base + end, rows - end,
                             false};
    swap_in_columns(from(a, end, 0), later, task == 0 ? 0 : end - width, end);
  }
}
