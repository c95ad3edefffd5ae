// Solves (T + D) X = B, where B may be X. A null diagonal means ones. A team takes a row, and a
// level of rows that each have one work-item costs one barrier.
//
// With no `order`, everything is numbered by slot: the columns, the diagonal, B and X. Then
// accesses coalesce, and a group that runs through narrow levels alone keeps its latest WINDOW
// unknowns in local memory.

// The team's member adds up its share of a row. Unknowns from `recent` on are in the window.
INLINE scalar partial_row(triangle t, int slot, int anchor, int team, matrix x, int recent,
                          local const scalar* window) {
  scalar sum = ZERO;
  const long end = t.starts[slot + 1];
  for (long e = t.starts[slot] + place_in(team); e < end; e += ROW_SHARE * team) {
    // All the loads come first, so that they wait for memory together.
    scalar values[ROW_SHARE], unknowns[ROW_SHARE];
    int columns[ROW_SHARE];
    UNROLLED(k, ROW_SHARE) {
      columns[k] = e + k * team < end ? column_at(t, e + k * team, anchor) : -1;
      values[k] = e + k * team < end ? value_at(t, e + k * team) : ZERO;
    }
    UNROLLED(k, ROW_SHARE) {
      unknowns[k] = columns[k] >= recent ? window[columns[k] & (WINDOW - 1)]
                    : columns[k] >= 0    ? get(x, columns[k], 0)
                                         : ZERO;
    }
    UNROLLED(k, ROW_SHARE) sum = plus_product(sum, values[k], unknowns[k]);
  }
  return sum;
}

MANY_REGISTERS KERNEL sptrsv(
    global const task* tasks, global const int* needs, global uint* progress,
    long first_task, long end_task, long dealing, long wait_limit,
    global const int* t_order, global const int* t_slots, global const int* t_starts,
    global const int* t_columns, global scalar* t_values,
    global const int* anchors, long upper, global const scalar* diagonal,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    global scalar* x_buffer, global const long* x_table, long8 x_view,
    long cols) {
  const triangle t = {t_order, t_slots, t_starts, t_columns, t_values};
  const matrix b = open_columns(b_buffer, b_table, b_view);
  const matrix x = open_columns(x_buffer, x_table, x_view);
  local scalar scratch[GROUP], window[WINDOW];
  const bool windowed = !t.order && GROUPS == 1 && dealing == BY_POSITION && cols == 1;
  const int first_slot = tasks[first_task].first_slot;

  const schedule plan = {needs, progress, first_task, end_task, dealing, wait_limit};
  local long claimed[2];
  for (long number = -1; (number = next_task(plan, number, claimed)) < end_task;) {
    const task rows = tasks[number];
    const int team = team_size(rows.team), slot = first_slot_of(rows);
    const bool active = slot < rows.end_slot, leads = active && place_in(team) == 0;
    const int row = leads && t.order ? t.order[slot] : slot;
    const int recent = windowed ? (int)greater(first_slot, rows.end_slot - WINDOW) : INT_MAX;
    const int anchor = active ? anchor_for(anchors, slot) : 0;
    const scalar pivot = leads && diagonal ? diagonal[row] : ONE;

    for (long j = 0; j < cols; ++j) {
      const scalar given = leads ? get(b, row, j) : ZERO;
      const scalar right = COMPACT ? times(given, pivot) : given;
      const scalar part =
          active ? partial_row(t, slot, anchor, team, from(x, 0, j), recent, window) : ZERO;
      const scalar left = right - sum_in_team(part, team, scratch);
      if (leads) {
        const scalar solved = !COMPACT && diagonal ? divide(left, pivot) : left;
        put(x, row, j, solved);
        if (windowed) window[slot & (WINDOW - 1)] = solved;
      }
      if (team > 1 && cols > 1) SYNC();
    }
  }
}
