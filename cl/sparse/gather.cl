// Brings the caller's values into a triangle, and into `diagonal` unless it is null. A group takes
// a task, and a team a row.
KERNEL gather(global const task* tasks, TRIANGLE(t), long upper, ORIGIN(a),
              global scalar* diagonal) {
  OPEN_TRIANGLE(t);
  OPEN_ORIGIN(a);
  const task rows = tasks[GROUP_X];
  const int team = rows.team;
  FOR_SLOTS(slot, rows) {
    if (slot >= rows.end_slot) return;
    const int row = row_in(t, slot);
    gather_side(a, row, upper, t.values, t.starts[slot], t.starts[slot + 1], team);
    if (diagonal && MEMBER == 0) diagonal[row] = value_of(a, a.diagonals[row]);
  }
}
