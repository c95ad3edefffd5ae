// A task takes a stretch of rows. In the GPU shape a team takes each row.

// Adds this member's share of row i. With a constant `exact`, a loop for the sizes alone is short.
INLINE pair row_terms(const entries* a, matrix x, long i, int team, bool exact, real* size) {
  pair sum = pair_of(ZERO, ZERO);
  const long end = end_of_entries(a, i);
  long e = first_entry(a, i) + (ITEM & (team - 1));
#if CPU_SHAPE
  if (end - e >= 3 * LANES) {
    lane_sums sums;
    clear_sums(&sums);
    ROLLED
    for (; e + LANES <= end; e += LANES) {
      scalar values[LANES], unknowns[LANES];
      if (!HAS_BLOCKS) READ_AHEAD(a->values + e);
      UNROLLED(lane, LANES) {
        values[lane] = value_at(a, i, e + lane);
        unknowns[lane] = get(x, column_at(a, e + lane), 0);
      }
      subtract_terms(&sums, load_private(values), load_private(unknowns), exact);
    }
    UNROLLED(lane, LANES) {
      if (exact) sum = plus_pair(sum, sum_in_lane(&sums, lane));
      *size += lane_of(sums.size, lane);
    }
  }
#endif
  ROLLED
  for (; e < end; e += team) {
    const scalar entry = value_at(a, i, e), unknown = get(x, column_at(a, e), 0);
    if (exact) sum = minus_exact_product(sum, entry, unknown);
    *size += magnitude(entry) * magnitude(unknown);
  }
  return sum;
}

KERNEL sparse_residual(ENTRY_PARAMETERS, RESIDUAL_PARAMETERS, long team_wanted) {
  OPEN_ENTRIES(a);
  OPEN_OPERANDS(o, GROUP_Y);
#if CPU_SHAPE
  const long end = first_row_of_task(GROUP_X + 1, a.csr) * a.block;
  for (long i = first_row_of_task(GROUP_X, a.csr) * a.block; i < end; ++i) {
    real size = 0;
    const pair sum = o.has_r ? row_terms(&a, o.x, i, 1, true, &size)
                             : row_terms(&a, o.x, i, 1, false, &size);
    store_row(&o, i, sum, size);
  }
#else
  local pair sums[GROUP];
  local real sizes[GROUP];
  const int team = (int)team_wanted;
  const long i = (GROUP_X * GROUP + ITEM) / team;
  const bool exists = i < block_rows * a.block;
  real size = 0;
  pair sum = pair_of(ZERO, ZERO);
  if (exists) sum = row_terms(&a, o.x, i, team, o.has_r, &size);
  store_shared_row(&o, i, exists, sum, size, team, ITEM & -team, 1, sums, sizes);
#endif
}
