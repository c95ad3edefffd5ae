// The pattern of C = A B, by a hash table for each row. It takes two launches: one counts each
// row's columns in `places`, and the next, for which those are the rows' starts, lists them.

// Gives each row the most columns that it can have.
KERNEL bound_rows(PLAIN(a), PLAIN(b), long rows, long cols, global int* bounds) {
  OPEN(a);
  OPEN(b);
  FOR_EACH(i, rows) {
    long products = 0;
    FOR_ROW(e, a, i) products += b.offsets[a.columns[e] + 1] - b.offsets[a.columns[e]];
    bounds[i] = (int)lesser(products, cols);
  }
}

// Returns whether the column is new to the table, in which -1 is a free place.
INLINE bool insert_column(global int* table, long size, int column) {
  long place = (long)((uint)column * 2654435761u * (ulong)size >> 32);
  // On llvmpipe, a result outlives a loop only in a variable that passes from round to round.
  int found = atomic_cmpxchg(table + place, -1, column);
  while (found != -1 && found != column) {
    place = place + 1 < size ? place + 1 : 0;
    found = atomic_cmpxchg(table + place, -1, column);
  }
  return found == -1;
}

// A team takes a row, and has a table of `capacity` places. The columns come in any order.
KERNEL hash_columns(PLAIN(a), PLAIN(b), long rows, global const int* bounds, long team_wanted,
                    global int* tables, long capacity, global int* places, global int* columns) {
  OPEN(a);
  OPEN(b);
  const int team = team_size(team_wanted);
  global int* table = tables + team_of(GROUP_X * GROUP + ITEM, team) * capacity;
  for (long first = GROUP_X * GROUP; first < rows * team; first += GROUPS * GROUP) {
    const long i = team_of(first + ITEM, team);
    const long size = i < rows ? 2 * (long)bounds[i] : 0;
    for (long k = place_in(team); k < size; k += team) table[k] = -1;
    SYNC_ALL();
    const long end = size > 0 ? a.offsets[i + 1] : 0;
    for (long e = size > 0 ? a.offsets[i] + place_in(team) : 0; e < end; e += team) {
      FOR_ROW(f, b, a.columns[e]) {
        if (!insert_column(table, size, b.columns[f])) continue;
        const int place = atomic_inc(places + i);
        if (columns) columns[place] = b.columns[f];
      }
    }
    SYNC_ALL();
  }
}
