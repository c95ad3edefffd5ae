// A work-item sorts a short row in registers, and lists the other rows that need it by their class:
// class c has up to 2 * SHORT_ROW << c entries. A team sorts each of those in local memory. Rows of
// more than TILE entries are sorted there a run at a time, and the runs are merged in passes.
// The lists are filled in no particular order, which does not change the result.

// There is a list for each class, one of long rows and one of their runs. They share an array,
// which opens with the length of each and where it begins.
enum { LONG_ROWS = CLASSES, LONG_RUNS };

INLINE global int* length_of(global int* lists, long k) { return lists + 2 * k; }
// Item i of list k: a row, and the number of a run in it.
INLINE global int2* listed(global int* lists, long k, long i) {
  return (global int2*)lists + lists[2 * k + 1] + i;
}

// No list has more runs than the entries divided by the length that its shortest exceeds, so each
// gets half the space of the one before.
KERNEL empty_lists(global int* lists, long count) {
  const long space = 2 * (count / SHORT_ROW);
  FOR_GROUP(k, 0, LONG_RUNS + 1) {
    *length_of(lists, k) = 0;
    lists[2 * k + 1] = (int)(LONG_RUNS + 1 + space - (space >> k));
  }
}

// `size` is that of the network. The loops have a constant count, which keeps the arrays in
// registers.
INLINE void sort_in_registers(entries a, long start, long row_size, const int size) {
  sort_key key[SHORT_ROW];
  scalar held[SHORT_ROW];
  UNROLLED(k, SHORT_ROW) {
    if (k < size) key[k] = k < row_size ? key_of(a.columns[start + k], k) : ULONG_MAX;
  }
  sort_keys(key, size);
  UNROLLED(k, SHORT_ROW) {
    if (k < size) held[k] = a.values[start + (k < row_size ? position_in(key[k]) : 0)];
  }
  UNROLLED(k, SHORT_ROW) {
    if (k < size && k < row_size) place(a, start, k, key[k], held[k]);
  }
}

MANY_REGISTERS KERNEL sort_short_rows(
    global const csr_index* offsets, long first_offset, long rows, long base,
    global csr_index* columns, long first_column,
    global scalar* values, long first_value,
    global csr_index* origins, long first_origin,
    global int* lists) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const entries a = {columns + first_column, values + first_value, origins + first_origin};
  FOR_EACH(i, rows) {
    const long start = row_start(csr, i), row_size = row_start(csr, i + 1) - start;
    if (row_size <= TILE && is_sorted(a, start, start + row_size)) continue;
    if (row_size > SHORT_ROW) {
      const int k = row_size > TILE ? LONG_ROWS : 31 - clz((int)(row_size - 1) / SHORT_ROW);
      *listed(lists, k, atomic_add(length_of(lists, k), 1)) = (int2)((int)i, 0);
    } else if (SHORT_ROW == 8 || row_size <= 8) {
      sort_in_registers(a, start, row_size, 8);
    } else {
      sort_in_registers(a, start, row_size, SHORT_ROW);
    }
  }
}

// A group looks through each long row, and lists its runs unless it is sorted.
KERNEL list_runs(global const csr_index* offsets, long first_offset, long rows, long base,
                 global const csr_index* columns, long first_column,
                 global int* lists) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  columns += first_column;
  local scalar scratch[GROUP];
  for (long i = GROUP_X; i < *length_of(lists, LONG_ROWS); i += GROUPS) {
    const int row = (*listed(lists, LONG_ROWS, i)).x;
    const long start = row_start(csr, row), end = row_start(csr, row + 1);
    scalar falls = ZERO;
    FOR_GROUP(e, start + 1, end) falls += columns[e] < columns[e - 1] ? ONE : ZERO;
    falls = group_sum(falls, false, scratch);
    if (ITEM == 0 && !is_zero(falls)) {
      const int runs = (int)((end - start + TILE - 1) / TILE);
      const int first = atomic_add(length_of(lists, LONG_RUNS), runs);
      for (int run = 0; run < runs; ++run)
        *listed(lists, LONG_RUNS, first + run) = (int2)(row, run);
    }
  }
}

// Bitonic sorts of the runs of `size` keys in a tile. A work-item orders pairs that are `gap`
// apart.
INLINE void sort_tile(local ulong* key, int size) {
  for (int width = 2, gap = 1; width <= size;) {
    UNROLLED(n, TILE / 2 / GROUP) {
      const int pair = ITEM + n * GROUP;
      const int i = 2 * pair - (pair & (gap - 1));
      const int j = 2 * gap == width ? i ^ (width - 1) : i + gap;
      const ulong first = key[i], second = key[j];
      key[i] = first < second ? first : second;
      key[j] = first < second ? second : first;
    }
    SYNC();
    gap = gap > 1 ? gap / 2 : width;
    if (gap == width) width *= 2;
  }
}

// Sorts the runs of list k, which have up to `size` entries, a tile of them at a time. Whole rows
// are finished here. Runs of long rows leave their keys in `keys`.
MANY_REGISTERS KERNEL sort_runs(
    global const csr_index* offsets, long first_offset, long rows, long base,
    global csr_index* columns, long first_column,
    global scalar* values, long first_value,
    global csr_index* origins, long first_origin,
    global int* lists, long k, long size, global ulong* keys) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const entries a = {columns + first_column, values + first_value, origins + first_origin};
  local ulong tile[TILE];
  const int together = TILE / (int)size;
  for (long first = GROUP_X * together; first < *length_of(lists, k); first += GROUPS * together) {
    long start[TILE / GROUP];
    int position[TILE / GROUP];
    scalar held[TILE / GROUP];
    UNROLLED(n, TILE / GROUP) {
      const int at = ITEM + n * GROUP;
      const long i = first + at / (int)size;
      const int2 run = *listed(lists, k, lesser(i, *length_of(lists, k) - 1));
      const long wanted = (long)run.y * TILE + at % (int)size;
      start[n] = row_start(csr, run.x);
      position[n] = i < *length_of(lists, k) && start[n] + wanted < row_start(csr, run.x + 1)
                        ? (int)wanted
                        : -1;
      tile[at] = position[n] < 0 ? ULONG_MAX : key_of(a.columns[start[n] + wanted], wanted);
    }
    SYNC();
    sort_tile(tile, (int)size);
    UNROLLED(n, TILE / GROUP)
      held[n] = a.values[start[n] + (position[n] < 0 ? 0 : position_in(tile[ITEM + n * GROUP]))];
    SYNC_ALL();
    UNROLLED(n, TILE / GROUP) {
      const ulong key = tile[ITEM + n * GROUP];
      if (position[n] >= 0 && keys) keys[start[n] + position[n]] = key;
      if (position[n] >= 0 && !keys) place(a, start[n], position[n], key, held[n]);
    }
  }
}

// Positions `first` to `last` of a long row. In the kernels below, a group takes one at a time.
typedef struct {
  long start, row_size, first, last;
} long_run;

INLINE long_run long_run_at(csr_rows csr, global int* lists, long i) {
  const int2 run = *listed(lists, LONG_RUNS, i);
  const long start = row_start(csr, run.x), row_size = row_start(csr, run.x + 1) - start;
  const long first = (long)run.y * TILE;
  const long_run result = {start, row_size, first, lesser(first + TILE, row_size)};
  return result;
}

// How many of the keys from `first` to `last`, which are sorted, are below `key`.
INLINE long count_below(global const ulong* keys, long first, long last, ulong key) {
  long low = first, high = last;
  while (low < high) {
    const long middle = (low + high) / 2;
    if (keys[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low - first;
}

// Merges pairs of sorted stretches of `width` keys. Each key finds its own place.
KERNEL merge_runs(global const csr_index* offsets, long first_offset, long rows, long base,
                  global int* lists, long width, global const ulong* keys, global ulong* merged) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  for (long i = GROUP_X; i < *length_of(lists, LONG_RUNS); i += GROUPS) {
    const long_run run = long_run_at(csr, lists, i);
    FOR_GROUP(k, run.first, run.last) {
      const ulong key = keys[run.start + k];
      const long other = lesser((k ^ width) & -width, run.row_size);
      const long below =
          count_below(keys + run.start, other, lesser(other + width, run.row_size), key);
      merged[run.start + (k & ~width) + below] = key;
    }
  }
}

KERNEL hold_values(global const csr_index* offsets, long first_offset, long rows, long base,
                   global const scalar* values, long first_value,
                   global int* lists, global scalar* held) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  for (long i = GROUP_X; i < *length_of(lists, LONG_RUNS); i += GROUPS) {
    const long_run run = long_run_at(csr, lists, i);
    FOR_GROUP(e, run.start + run.first, run.start + run.last) held[e] = values[first_value + e];
  }
}

KERNEL place_values(global const csr_index* offsets, long first_offset, long rows, long base,
                    global csr_index* columns, long first_column,
                    global scalar* values, long first_value,
                    global csr_index* origins, long first_origin,
                    global int* lists, global const ulong* keys, global const scalar* held) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const entries a = {columns + first_column, values + first_value, origins + first_origin};
  for (long i = GROUP_X; i < *length_of(lists, LONG_RUNS); i += GROUPS) {
    const long_run run = long_run_at(csr, lists, i);
    FOR_GROUP(k, run.first, run.last) {
      const ulong key = keys[run.start + k];
      place(a, run.start, k, key, held[run.start + position_in(key)]);
    }
  }
}
