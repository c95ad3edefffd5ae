// Factors L U in single precision are held as D (I + L') (I + U'), with each row divided by its own
// pivot. The size of A, or of one of its rows, then does not matter. Only the scales of
// neighbouring unknowns do, and those must differ by 1e30 before an entry is left out.
KERNEL compact_values(global const task* tasks,
                      global const int* t_order, global const int* t_slots,
                      global const int* t_starts, global const int* t_columns,
                      global scalar* t_values, long upper, long by_slot,
                      global const scalar* pivots, global stored* values,
                      global scalar* reciprocals, global int* overflow) {
  const triangle t = {t_order, t_slots, t_starts, t_columns, t_values};
  const task rows = tasks[GROUP_X];
  const int team = team_size(rows.team);
  bool too_large = false;
  for (int slot = first_slot_of(rows); slot < rows.end_slot; slot += GROUP / team) {
    const int row = row_in(t, slot);
    const scalar reciprocal = divide(ONE, pivots[row]);
    too_large |= !is_finite(reciprocal);
    if (!upper && place_in(team) == 0) reciprocals[by_slot ? slot : row] = reciprocal;
    ROLLED
    for (int e = t.starts[slot] + place_in(team); e < t.starts[slot + 1]; e += team) {
      const scalar entry = upper ? t.values[e] : times(t.values[e], pivots[t.columns[e]]);
      const scalar scaled = times(entry, reciprocal);
      const bool fits = magnitude(scaled) <= 1e30f;
      too_large |= !fits;
      values[e] = to_stored(fits ? scaled : ZERO);
    }
  }
  if (too_large) atomic_or(overflow, 1);
}
