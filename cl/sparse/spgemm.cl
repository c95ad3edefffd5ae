// The values of C = A B at the entries of a given pattern. One work-item adds up each, in the order
// of A's row, so there are no atomics and results repeat exactly.

// The first run in row k of B that does not start before column j, or the row's end. Rows of one node
// have the same columns, so it first tries the distance `*hint` from the last row.
INLINE int run_from(plain b, int start, int end, int j, const int run, int* hint) {
  int low = 0, high = (end - start) / run;
  if (run > 1 && *hint <= high) {
    if (*hint > 0 && b.columns[start + (*hint - 1) * run] < j) low = *hint;
    if (*hint < high && b.columns[start + *hint * run] >= j) high = *hint;
  }
  while (low < high) {
    const int middle = (low + high) >> 1;
    if (b.columns[start + middle * run] < j) low = middle + 1; else high = middle;
  }
  *hint = low;
  return start + low * run;
}

// Sets the entries of row i in `run` columns from j on. B's rows are searched if they are `rising`.
INLINE void set_run(plain a, plain b, long i, int j, const int run, bool rising, global scalar* to) {
  scalar sums[LONGEST_RUN];
  UNROLLED(m, LONGEST_RUN) sums[m] = ZERO;
  int hint = 0;
  FOR_ROW(e, a, i) {
    const int k = a.columns[e], start = b.offsets[k], end = b.offsets[k + 1];
    const int first = rising ? run_from(b, start, end, j, run, &hint) : start;
    ROLLED
    for (int f = first; f < (rising && first < end ? first + 1 : end); ++f) {
      if (b.columns[f] != j) continue;
      UNROLLED(m, LONGEST_RUN)
        if (m < run) sums[m] = plus_product(sums[m], a.values[e], b.values[f + m]);
    }
  }
  UNROLLED(m, LONGEST_RUN) if (m < run) to[m] = sums[m];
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
MANY_REGISTERS KERNEL search_products(PLAIN(a), PLAIN(b), PLAIN(c), long rows, long team_wanted,
                                      long run, global const int* disorder) {
  OPEN(a);
  OPEN(b);
  OPEN(c);
  const int team = team_size(team_wanted), bits = disorder ? *disorder : 0;
  FOR_EACH(at, rows * team) {
    const long i = team_of(at, team);
    const long end = c.offsets[i + 1];
    if (end - c.offsets[i] > 32 * team * run && (bits & 2) == 0) {
      scatter_products(a, b, c, i, team);
      continue;
    }
    ROLLED
    for (long e = c.offsets[i] + place_in(team) * run; e < end; e += team * run) {
      if (run == LONGEST_RUN) {
        set_run(a, b, i, c.columns[e], LONGEST_RUN, true, c.values + e);
      } else if (run == LONGEST_RUN / 2) {
        set_run(a, b, i, c.columns[e], LONGEST_RUN / 2, true, c.values + e);
      } else {
        set_run(a, b, i, c.columns[e], 1, (bits & 1) == 0, c.values + e);
      }
    }
  }
}

// Adds A's entries into the column-major blocks of B, whose rows are sorted. With a size of 1 that
// sorts A and merges its duplicates. A work-item takes a row of A.
KERNEL fill_blocks(PLAIN(a), PLAIN(b), long rows, long size) {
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
