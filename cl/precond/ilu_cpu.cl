// A task factors consecutive rows, one after another.

INLINE void factor_row(factors m, origin a, int slot, bool hermitian, bool guard,
                       local_memory memory, int capacity) {
  const target row = row_at(m, slot, true, hermitian, memory.tables, capacity);
  READ_AHEAD(a.values + a.diagonals[slot]);
  READ_AHEAD(m.l.values + row.left.start);
  READ_AHEAD(m.l.columns + row.left.start);
  READ_AHEAD(m.shortcuts + row.left.start);
  READ_AHEAD(m.u.values + row.right.start);
  real size;
  scalar pivot = load_row(m, a, row, true, 1, &size);
  pivot = eliminate_row(m, row, row.left.end - row.left.start, pivot, 1);
  store_pivot(m, row, pivot, size, guard);
}

INLINE void factor_task(factors m, origin a, task rows, local_memory memory) {
  // The commonest case gets a copy of the loop that is rid of the others' tests.
  if (rows.longest <= SHORT_ROW && !a.sources && !m.hermitian && !guards_pivots(m)) {
    for (int slot = rows.first_slot; slot < rows.end_slot; ++slot)
      factor_row(m, a, slot, false, false, memory, 0);
    return;
  }
  const int capacity = ALL_ROWS_SHORT ? 0 : TABLE_SHARE;
  for (int slot = rows.first_slot; slot < rows.end_slot; ++slot)
    factor_row(m, a, slot, m.hermitian, guards_pivots(m), memory, capacity);
}
