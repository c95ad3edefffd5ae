// Solves (T + D) X = B, where B may be X. A null diagonal means ones. A task's entries are one
// stretch of memory, so the group forms their products side by side, whatever rows they are in.
// Then each team adds up its own row's, from local memory.
KERNEL sparse_solve(SCHEDULE, TRIANGLE(t), long upper, global const scalar* diagonal, MATRIX(b),
                    MATRIX(x), long cols) {
  OPEN_TRIANGLE(t);
  OPEN_COLUMNS(b, VECTORS_LAYOUT);
  OPEN_COLUMNS(x, VECTORS_LAYOUT);
  local scalar products[ROW_SHARE * GROUP];
  local scalar room[GROUP];

  FOR_TASKS(number) {
    const task rows = tasks[number];
    const int team = rows.team;
    const int slot = rows.first_slot + TEAM_OF(ITEM);
    const int first = t.starts[rows.first_slot], end = t.starts[rows.end_slot];
    // A row that has the whole group may be too long for local memory, and does not need it.
    const bool alone = team == GROUP, active = slot < rows.end_slot;
    const int row = active ? row_in(t, slot) : 0;
    const int mine = active && !alone ? t.starts[slot] - first + MEMBER : 0;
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
      UNROLLED(k, ROW_SHARE) if (mine + k * team < my_end) sum += products[mine + k * team];
      sum = team_sum(sum, TEAM, room);
      if (active && MEMBER == 0) {
        sum = get(b, row, j) - sum;
        put(x, row, j, diagonal ? over(sum, diagonal[row]) : sum);
      }
      SYNC();
    }
  }
}
