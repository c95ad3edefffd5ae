// A merge-based product. A row weighs one more than its entries, and a group takes the rows that
// start within TILE of weight, so that groups are equally busy whatever the rows' lengths. It forms
// the products side by side, and then teams add up each row's from local memory.
//
// Only a tile's last row can reach past the tile. If it is too long for local memory, the whole
// group takes it afterwards.

enum { TILE = TILE_SHARE * GROUP, ROOM = TILE + GROUP };

KERNEL cut_into_tiles(global const csr_index* offsets, long first_offset, long rows, long base,
                      long tiles, global int* first_rows) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  FOR_EACH(tile, tiles + 1) first_rows[tile] = (int)first_row_from(tile * TILE, csr);
}

// A team that leaves each member a few of the average row's terms, and needs one barrier.
INLINE int team_for(int rows, int entries) {
  int team = 1;
  while (team < FINALISTS && 2 * team * rows <= GROUP && 8 * team * rows < entries) team *= 2;
  return team_size(team);
}

KERNEL spmv_tiles(global const csr_index* offsets, long first_offset, long rows, long base,
                  global const csr_index* columns, long first_column,
                  global const scalar* values, long first_value,
                  global const scalar* x, long x_offset, long x_increment,
                  long block, global const scalar* sums,
                  global const int* first_rows, scalar alpha, scalar beta,
                  global scalar* y, long y_offset, long y_increment) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const terms t = {columns + first_column, values + first_value,
                   x + x_offset - base * increment(x_increment), increment(x_increment)};
  y += y_offset;
  local scalar products[ROOM], scratch[GROUP];
  const long first = first_rows[GROUP_X], end = first_rows[GROUP_X + 1];
  const long start = row_start(csr, first);
  const bool has_long_row = row_start(csr, end) - start > ROOM;
  const int count = (int)(end - first) - has_long_row;
  const int entries = (int)(row_start(csr, first + count) - start);

  UNROLLED(k, ROOM / GROUP) {
    const int e = ITEM + k * GROUP;
    if (e < entries) products[e] = plus_term(ZERO, t, start + e);
  }
  SYNC();

  // Teams of several take all the rows in one round.
  const int team = team_for(count, entries);
  for (int done = 0; done < count; done += GROUP) {
    const long i = first + done + team_of(ITEM, team);
    const bool active = i < first + count;
    const int own = active ? (int)(row_start(csr, i) - start) : 0;
    const int last = active ? (int)(row_start(csr, i + 1) - start) : 0;
    scalar part = ZERO;
    for (int e = own + place_in(team); e < last; e += team) part += products[e];
    const scalar sum = sum_in_team(part, team, scratch);
    if (active && place_in(team) == 0)
      store_result(y + i * increment(y_increment), alpha, sum, beta);
  }

  if (!has_long_row) return;
  SYNC();
  const scalar part = row_sum(csr, t, end - 1, block, sums, GROUP);
  const scalar sum = group_sum(part, false, scratch);
  if (ITEM == 0) store_result(y + (end - 1) * increment(y_increment), alpha, sum, beta);
}
