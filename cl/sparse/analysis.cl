// The passes over a caller's pattern that analyse one of its triangles. The launch shares the rows.

typedef struct {
  csr_rows csr;
  global const csr_index* columns;
  global const int* diagonals;
} sorted_rows;

// The entries of row i that lie strictly on one side of the diagonal: from x to y.
INLINE int2 side_of(sorted_rows a, long i, long side) {
  if (side == NO_SIDE) return (int2)(0, 0);
  return side == UPPER_SIDE ? (int2)(a.diagonals[i] + 1, (int)row_start(a.csr, i + 1))
                            : (int2)((int)row_start(a.csr, i), a.diagonals[i]);
}
INLINE int length_of(sorted_rows a, long i, long side) {
  return side_of(a, i, side).y - side_of(a, i, side).x;
}
INLINE int column_at(sorted_rows a, long e) { return (int)((long)a.columns[e] - a.csr.base); }

// Sets *unsuited unless each row is sorted, without duplicates, and has its diagonal entry; and, if
// that is asked for, unless each entry has a mirror image.
KERNEL find_diagonals(global const csr_index* offsets, long first_offset, long rows, long base,
                      global const csr_index* columns, long first_column, global int* diagonals,
                      long mirrored, global int* unsuited) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  columns += first_column;
  bool suits = true;
  FOR_EACH(i, rows) {
    long diagonal = -1, previous = -1;
    for (long e = row_start(csr, i); e < row_start(csr, i + 1); ++e) {
      const long column = (long)columns[e] - base;
      suits &= column > previous && (!mirrored || entry_at(csr, columns, column, i) >= 0);
      diagonal = column == i ? e : diagonal;
      previous = column;
    }
    diagonals[i] = (int)diagonal;
    suits &= diagonal >= 0;
  }
  if (!suits) atomic_or(unsuited, 1);
}

// Starts the `level_search` of levels.cl, whose `ends` and `sizes` must be zero. Here `ends` gets
// only the counts. Sets *unsuited if one passes `limit`.
KERNEL count_dependents(global const csr_index* offsets, long first_offset, long rows, long base,
                        global const csr_index* columns, long first_column,
                        global const int* diagonals, long side,
                        global int* ends, global int* waiting, global int* queue, global int* sizes,
                        long limit, global int* unsuited) {
  const sorted_rows a = {{offsets + first_offset, rows, base}, columns + first_column, diagonals};
  FOR_EACH(i, rows) {
    const int2 entries = side_of(a, i, side);
    waiting[i] = entries.y - entries.x;
    if (entries.x == entries.y) queue[atomic_inc(sizes)] = (int)i;
    for (int e = entries.x; e < entries.y; ++e)
      if (atomic_inc(ends + column_at(a, e)) == limit) atomic_or(unsuited, 1);
  }
}

// `ends` has where each list starts, and is left with where it ends.
KERNEL list_dependents(global const csr_index* offsets, long first_offset, long rows, long base,
                       global const csr_index* columns, long first_column,
                       global const int* diagonals, long side,
                       global int* ends, global int* dependents) {
  const sorted_rows a = {{offsets + first_offset, rows, base}, columns + first_column, diagonals};
  FOR_EACH(i, rows) {
    const int2 entries = side_of(a, i, side);
    for (int e = entries.x; e < entries.y; ++e)
      dependents[atomic_inc(ends + column_at(a, e))] = (int)i;
  }
}

// Turns each row's level into the number of its `row_class` in schedule.hpp. A level has `classes`,
// with the widest team first. `table`, which must be zero, gets the rows and the longest of each.
KERNEL classify_rows(global const csr_index* offsets, long first_offset, long rows, long base,
                     global const csr_index* columns, long first_column,
                     global const int* diagonals, long side,
                     long row_share, long classes, global int* keys, global int* table) {
  const sorted_rows a = {{offsets + first_offset, rows, base}, columns + first_column, diagonals};
  FOR_EACH(i, rows) {
    const int own = length_of(a, i, side);
    const long longer = side == LOWER_SIDE ? greater(own, length_of(a, i, UPPER_SIDE)) : own;
    long halvings = classes - 1;
    for (long taken = row_share; taken < longer && halvings > 0; taken *= 2) --halvings;
    const long key = keys[i] = (int)(keys[i] * classes + halvings);
    atomic_inc(table + 2 * key);
    atomic_max(table + 2 * key + 1, own);
  }
}

// `starts` gets the rows' lengths and a zero, for a scan.
KERNEL place_rows(global const csr_index* offsets, long first_offset, long rows, long base,
                  global const csr_index* columns, long first_column,
                  global const int* diagonals, long side,
                  global const int* order, global int* slots, global int* starts) {
  const sorted_rows a = {{offsets + first_offset, rows, base}, columns + first_column, diagonals};
  FOR_EACH(slot, rows + 1) {
    starts[slot] = slot < rows ? length_of(a, order[slot], side) : 0;
    if (slot < rows) slots[order[slot]] = (int)slot;
  }
}

// `column_slots` may be null.
KERNEL copy_columns(global const csr_index* offsets, long first_offset, long rows, long base,
                    global const csr_index* columns, long first_column,
                    global const int* diagonals, long side,
                    global const int* slots, global const int* starts, global int* copied,
                    global int* column_slots) {
  const sorted_rows a = {{offsets + first_offset, rows, base}, columns + first_column, diagonals};
  FOR_EACH(i, rows) {
    const int2 entries = side_of(a, i, side);
    for (int e = entries.x, to = starts[slots[i]]; e < entries.y; ++e, ++to) {
      copied[to] = column_at(a, e);
      if (column_slots) column_slots[to] = slots[column_at(a, e)];
    }
  }
}
