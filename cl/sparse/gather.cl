// Brings the caller's values into a triangle, and into `diagonal` unless it is null. A group takes
// a task, and a team a row.
KERNEL gather(global const task* tasks,
              global const int* t_order, global const int* t_slots, global const int* t_starts,
              global const int* t_columns, global scalar* t_values,
              long upper, global const int* diagonals, global const int* sources,
              global const int* duplicates,
              global const scalar* values, long first_value,
              global scalar* diagonal) {
  const triangle t = {t_order, t_slots, t_starts, t_columns, t_values};
  const origin a = {diagonals, sources, duplicates, values + first_value};
  const task rows = tasks[GROUP_X];
  const int team = team_size(rows.team);
  for (int slot = first_slot_of(rows); slot < rows.end_slot; slot += GROUP / team) {
    const int row = row_in(t, slot);
    gather_side(a, row, upper, t.values, t.starts[slot], t.starts[slot + 1], team);
    if (diagonal && place_in(team) == 0) diagonal[row] = value_of(a, a.diagonals[row]);
  }
}
