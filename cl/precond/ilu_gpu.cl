// Each team factors one of the task's rows. Those past its end come too, to reach the barriers.
INLINE void factor_task(factors m, origin a, task rows, local_memory memory) {
  const int team = team_size(rows.team), slot = first_slot_of(rows);
  const bool active = slot < rows.end_slot, leads = active && place_in(team) == 0;
  local int* const table = memory.tables + 2 * TABLE_SHARE * (ITEM - place_in(team));
  const target row = row_at(m, active ? slot : 0, active, m.hermitian, table, TABLE_SHARE * team);
  real size;
  scalar pivot = load_row(m, a, row, leads, team, &size);
  pivot = eliminate_row(m, row, rows.longest, pivot, team);
  pivot = team_sum(pivot, team, memory.sums);
  size = real_part(team_sum(from_real(size), team, memory.sums));
  if (leads) store_pivot(m, row, pivot, size, guards_pivots(m));
}
