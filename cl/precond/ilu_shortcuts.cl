// On a grid of five or seven points, as in any graph without triangles, an elimination changes only
// the pivot. Analysis notes this for each entry of L: the one entry of U that it needs, or one of:
enum { CHANGES_NOTHING = -1, NO_SHORTCUT = -2 };

INLINE int shortcut_for(triangle l, triangle u, int row, int e, int l_end) {
  const int other = slot_of(u, l.columns[e]), own = slot_of(u, row);
  const look_up left = look_up_in(l.columns, e + 1, l_end, 0, 0);
  const look_up right = look_up_in(u.columns, u.starts[own], u.starts[own + 1], 0, 0);
  const int start = u.starts[other], end = u.starts[other + 1];
  if (greater(end - start, greater(l_end - e, right.end - right.start)) > SHORT_ROW)
    return NO_SHORTCUT;
  int found = CHANGES_NOTHING, left_cursor = left.start, right_cursor = right.start;
  ROLLED
  for (int f = start; f < end; ++f) {
    const int column = u.columns[f];
    if (column == row) {
      found = f;
    } else if ((column < row ? find(left, &left_cursor, column)
                             : find(right, &right_cursor, column)) >= 0) {
      return NO_SHORTCUT;
    }
  }
  return found;
}

// A group takes a task, and a team a row.
KERNEL find_shortcuts(global const task* tasks,
                      global const int* l_order, global const int* l_slots,
                      global const int* l_starts, global const int* l_columns,
                      global scalar* l_values,
                      global const int* u_order, global const int* u_slots,
                      global const int* u_starts, global const int* u_columns,
                      global scalar* u_values,
                      global int* shortcuts) {
  const triangle l = {l_order, l_slots, l_starts, l_columns, l_values};
  const triangle u = {u_order, u_slots, u_starts, u_columns, u_values};
  const task rows = tasks[GROUP_X];
  const int team = team_size(rows.team);
  for (int slot = first_slot_of(rows); slot < rows.end_slot; slot += GROUP / team) {
    for (int e = l.starts[slot] + place_in(team), end = l.starts[slot + 1]; e < end; e += team)
      shortcuts[e] = shortcut_for(l, u, row_in(l, slot), e, end);
  }
}
