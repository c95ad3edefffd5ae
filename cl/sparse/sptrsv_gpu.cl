// Solves (T + D) X = B, where B may be X. A null diagonal means ones. A task's entries are one
// stretch of memory, so the group forms their products side by side, whatever rows they are in.
// Then each team adds up its own row's, from local memory.
KERNEL sptrsv(global const task* tasks, global const int* needs, global uint* progress,
              long first_task, long end_task, long dealing, long wait_limit,
              global const int* t_order, global const int* t_slots, global const int* t_starts,
              global const int* t_columns, global scalar* t_values,
              long upper, global const scalar* diagonal,
              global scalar* b_buffer, global const long* b_table, long8 b_view,
              global scalar* x_buffer, global const long* x_table, long8 x_view,
              long cols) {
  const triangle t = {t_order, t_slots, t_starts, t_columns, t_values};
  const matrix b = open_columns(b_buffer, b_table, b_view);
  const matrix x = open_columns(x_buffer, x_table, x_view);
  local scalar products[ROW_SHARE * GROUP];
  local scalar scratch[GROUP];

  const schedule plan = {needs, progress, first_task, end_task, dealing, wait_limit};
  local long claimed[2];
  for (long number = -1; (number = next_task(plan, number, claimed)) < end_task;) {
    const task rows = tasks[number];
    const int team = team_size(rows.team);
    const int slot = first_slot_of(rows);
    const int first = t.starts[rows.first_slot], end = t.starts[rows.end_slot];
    // A row that has the whole group may be too long for local memory, and does not need it.
    const bool alone = team == GROUP, active = slot < rows.end_slot;
    const int row = active ? row_in(t, slot) : 0;
    const int mine = active && !alone ? t.starts[slot] - first + place_in(team) : 0;
    const int my_end = active && !alone ? t.starts[slot + 1] - first : 0;

    for (long j = 0; j < cols; ++j) {
      scalar sum = ZERO;
      FOR_GROUP(e, first, end) {
        const scalar product = times(t.values[e], get(x, t.columns[e], j));
        if (alone) {
          sum += product;
        } else {
          products[e - first] = product;
        }
      }
      SYNC();
      UNROLLED(k, ROW_SHARE) {
        if (mine + k * team < my_end) sum += products[mine + k * team];
      }
      sum = team_sum(sum, team, scratch);
      if (active && place_in(team) == 0) {
        sum = get(b, row, j) - sum;
        put(x, row, j, diagonal ? divide(sum, diagonal[row]) : sum);
      }
      SYNC();
    }
  }
}
