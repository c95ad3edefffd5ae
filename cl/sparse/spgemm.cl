// The values of C = A B at the entries of a given pattern. One work-item adds up each, in the order
// of A's row, so there are no atomics and results repeat exactly.

// Entry (i, j). B's rows are searched if their columns are `rising`.
INLINE scalar entry_of_product(plain a, plain b, long i, int j, bool rising) {
  scalar sum = ZERO;
  FOR_ROW(e, a, i) {
    const int k = a.columns[e];
    const long start = rising ? first_from(b, k, j) : b.offsets[k];
    const long end = rising ? lesser(start + 1, b.offsets[k + 1]) : b.offsets[k + 1];
    ROLLED
    for (long f = start; f < end; ++f)
      if (b.columns[f] == j) sum = plus_product(sum, a.values[e], b.values[f]);
  }
  return sum;
}

// A long row of C would take as many passes over A's row. Here a member makes one, and adds the
// products of its own columns where they belong. C's row must rise.
INLINE void scatter_products(plain a, plain b, plain c, long i, int team) {
  FOR_ROW(target, c, i)
    if ((c.columns[target] & (team - 1)) == place_in(team)) c.values[target] = ZERO;
  FOR_ROW(e, a, i) FOR_ROW(f, b, a.columns[e]) {
    const int j = b.columns[f];
    const long target = (j & (team - 1)) == place_in(team) ? position_in(c, i, j) : -1;
    if (target >= 0) c.values[target] = plus_product(c.values[target], a.values[e], b.values[f]);
  }
}

// Bits 0 and 1 of *disorder say that the rows of B, or of C, do not rise. A null one promises both.
KERNEL search_products(PLAIN(a), PLAIN(b), PLAIN(c), long rows, long team_wanted,
                       global const int* disorder) {
  if (is_extra_item()) return;
  OPEN(a);
  OPEN(b);
  OPEN(c);
  const int team = team_size(team_wanted), bits = disorder ? *disorder : 0;
  FOR_EACH(at, rows * team) {
    const long i = team_of(at, team);
    if (c.offsets[i + 1] - c.offsets[i] > 32 * team && (bits & 2) == 0) {
      scatter_products(a, b, c, i, team);
    } else {
      FOR_SHARE(e, c, i, team)
        c.values[e] = entry_of_product(a, b, i, c.columns[e], (bits & 1) == 0);
    }
  }
}

// Adds A's entries into the column-major blocks of B, whose rows are sorted. With a size of 1 that
// sorts A and merges its duplicates. A work-item takes a row of A.
KERNEL fill_blocks(PLAIN(a), PLAIN(b), long rows, long size) {
  if (is_extra_item()) return;
  OPEN(a);
  OPEN(b);
  FOR_EACH(i, rows) {
    const long block_row = (uint)i / (uint)size;
    global scalar* values = b.values + (i - block_row * size);
    for (long k = b.offsets[block_row] * size; k < b.offsets[block_row + 1] * size; ++k)
      values[k * size] = ZERO;
    // The block of the last entry, and its first column.
    long block = -1, first = -size;
    FOR_ROW(e, a, i) {
      const int j = a.columns[e];
      if (j < first || j >= first + size) {
        const int block_column = (int)((uint)j / (uint)size);
        const bool is_next = block >= 0 && block + 1 < b.offsets[block_row + 1] &&
                             b.columns[block + 1] == block_column;
        block = is_next ? block + 1 : position_in(b, block_row, block_column);
        first = block_column * size;
      }
      if (block >= 0) values[(block * size + j - first) * size] += a.values[e];
    }
  }
}
