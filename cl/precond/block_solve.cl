// y = D^-1 b, for a contiguous y, which may be b.
KERNEL apply_inverses(long block_rows, global const scalar* inverses, global const scalar* b,
                      long first_b, global scalar* y, long first_y) {
  FOR_EACH(i, block_rows)
    apply_block(inverses + i * AREA, b + first_b + i * BLOCK, y + first_y + i * BLOCK);
}

// Subtracts a block row's products from AT_ONCE of its unknowns.
INLINE void substitute_rows(triangle t, int slot, int first, bool upper, global scalar* x) {
  scalar sums[AT_ONCE];
  global scalar* own = x + (long)row_in(t, slot) * BLOCK + first;
  UNROLLED(r, AT_ONCE) sums[r] = own[r];
  // The block nearest the diagonal has the latest unknowns, and comes last.
  const long way = upper ? -1 : 1, end = upper ? t.starts[slot] - 1 : t.starts[slot + 1];
  ROLLED
  for (long e = upper ? t.starts[slot + 1] - 1 : t.starts[slot]; e != end; e += way) {
    global const scalar* block = t.values + e * AREA + first;
    global const scalar* part = x + (long)t.columns[e] * BLOCK;
    UNROLLED(line, (AREA * (int)sizeof(scalar) + 63) / 64)
      PREFETCH((size_t)block + way * 2048 + 64 * line);
    scalar products[AT_ONCE];
    UNROLLED(r, AT_ONCE) products[r] = ZERO;
    UNROLLED(c, BLOCK) UNROLLED(r, AT_ONCE)
      products[r] = plus_product(products[r], block[r + c * BLOCK], part[c]);
    UNROLLED(r, AT_ONCE) sums[r] -= products[r];
  }
  UNROLLED(r, AT_ONCE) own[r] = sums[r];
}

// Solves (I + T) x = b in place. A team takes a block row, and its members the scalar rows.
KERNEL block_sptrsv(global const task* tasks, global const int* needs, global uint* progress,
                    long first_task, long end_task, long dealing, long wait_limit,
                    global const int* t_order, global const int* t_slots,
                    global const int* t_starts, global const int* t_columns,
                    global scalar* t_values, long upper, global scalar* x, long first_x) {
  const triangle t = {t_order, t_slots, t_starts, t_columns, t_values};
  const schedule plan = {needs, progress, first_task, end_task, dealing, wait_limit};
  local long claimed[2];
  for (long number = -1; (number = next_task(plan, number, claimed)) < end_task;) {
    const task rows = tasks[number];
#if CPU_SHAPE
    for (int k = 0; k < rows.end_slot - rows.first_slot; ++k)
      substitute_rows(t, upper ? rows.end_slot - 1 - k : rows.first_slot + k, 0, upper,
                      x + first_x);
#else
    const int team = team_size(rows.team), slot = first_slot_of(rows);
    for (int r = slot < rows.end_slot ? place_in(team) : BLOCK; r < BLOCK; r += team)
      substitute_rows(t, slot, r, upper, x + first_x);
#endif
  }
}
