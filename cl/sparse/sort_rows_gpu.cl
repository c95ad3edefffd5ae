// A work-item sorts a short row in registers, and lists the other rows that need it by their class:
// class c has up to 2 * SHORT_ROW << c entries. A team sorts each of those in local memory. Rows of
// more than TILE entries are sorted there a run at a time, and the runs are merged in passes.
// The lists are filled in no particular order, which does not change the result.

#define KEY ulong
#define NO_KEY ULONG_MAX

// There is a list for each class, one of long rows and one of their runs. They share an array, which
// opens with the length of each and where it begins.
#define LONG_ROWS CLASSES
#define LONG_RUNS (CLASSES + 1)
#define LENGTH(k) lists[2 * (k)]
#define BEGINNING(k) lists[2 * (k) + 1]
// A row, and the number of a run in it.
#define LISTED(k, i) ((global int2*)lists)[BEGINNING(k) + (i)]

// No list has more runs than the entries divided by the length that its shortest exceeds, so each
// gets half the room of the one before.
KERNEL empty_lists(global int* lists, long count) {
  const long room = 2 * (count / SHORT_ROW);
  FOR_GROUP(k, 0, LONG_RUNS + 1) {
    LENGTH(k) = 0;
    BEGINNING(k) = (int)(LONG_RUNS + 1 + room - (room >> k));
  }
}

#define SORT_IN_REGISTERS(size, network)                                             \
  {                                                                                  \
    KEY key[size];                                                                   \
    scalar held[size];                                                               \
    UNROLLED(k, size) key[k] = k < row_size ? key_of(a.columns[start + k], k) : NO_KEY; \
    network                                                                          \
    UNROLLED(k, size) held[k] = a.values[start + (k < row_size ? position_in(key[k]) : 0)]; \
    UNROLLED(k, size) if (k < row_size) place(a, start, k, key[k], held[k]);         \
  }

MANY_REGISTERS KERNEL sort_short_rows(ENTRIES, global int* lists) {
  OPEN_ENTRIES(a);
  FOR_EACH(i, rows) {
    const long start = ROW_START(i), row_size = ROW_START(i + 1) - start;
    if (row_size <= TILE && is_sorted(a, start, start + row_size)) continue;
    if (row_size > SHORT_ROW) {
      const int k = row_size > TILE ? LONG_ROWS : 31 - clz((int)(row_size - 1) / SHORT_ROW);
      LISTED(k, atomic_add(&LENGTH(k), 1)) = (int2)((int)i, 0);
    } else if (SHORT_ROW == 8 || row_size <= 8) {
      SORT_IN_REGISTERS(8, NETWORK_8)
    } else {
      SORT_IN_REGISTERS(16, NETWORK_16)
    }
  }
}

// A group looks through each long row, and lists its runs unless it is sorted.
KERNEL list_runs(ENTRIES, global int* lists) {
  OPEN_ENTRIES(a);
  local scalar room[GROUP];
  for (long i = GROUP_X; i < LENGTH(LONG_ROWS); i += GROUPS) {
    const int row = LISTED(LONG_ROWS, i).x;
    const long start = ROW_START(row), end = ROW_START(row + 1);
    scalar falls = ZERO;
    FOR_GROUP(e, start + 1, end) falls += a.columns[e] < a.columns[e - 1] ? ONE : ZERO;
    falls = team_sum(falls, GROUP, room);
    if (ITEM == 0 && !is_zero(falls)) {
      const int runs = (int)((end - start + TILE - 1) / TILE);
      const int first = atomic_add(&LENGTH(LONG_RUNS), runs);
      for (int run = 0; run < runs; ++run) LISTED(LONG_RUNS, first + run) = (int2)(row, run);
    }
  }
}

// Bitonic sorts of the runs of `size` keys in a tile. A work-item orders pairs that are `gap` apart.
INLINE void sort_tile(local ulong* key, int size) {
  for (int width = 2, gap = 1; width <= size;) {
    UNROLLED(n, TILE / 2 / GROUP) {
      const int pair = ITEM + n * GROUP;
      const int i = 2 * pair - (pair & (gap - 1));
      const int j = 2 * gap == width ? i ^ (width - 1) : i + gap;
      ORDER_PAIR(i, j)
    }
    SYNC();
    gap = gap > 1 ? gap / 2 : width;
    if (gap == width) width *= 2;
  }
}

// Sorts the runs of list k, which have up to `size` entries, a tile of them at a time. Whole rows
// are finished here. Runs of long rows leave their keys in `keys`.
MANY_REGISTERS KERNEL sort_runs(ENTRIES, global const int* lists, long k, long size,
                                global ulong* keys) {
  OPEN_ENTRIES(a);
  local ulong tile[TILE];
  const int together = TILE / (int)size;
  for (long first = GROUP_X * together; first < LENGTH(k); first += GROUPS * together) {
    long start[TILE / GROUP];
    int position[TILE / GROUP];
    scalar held[TILE / GROUP];
    UNROLLED(n, TILE / GROUP) {
      const int at = ITEM + n * GROUP;
      const long i = first + at / (int)size;
      const int2 run = LISTED(k, lesser(i, LENGTH(k) - 1));
      const long wanted = (long)run.y * TILE + at % (int)size;
      start[n] = ROW_START(run.x);
      position[n] = i < LENGTH(k) && start[n] + wanted < ROW_START(run.x + 1) ? (int)wanted : -1;
      tile[at] = position[n] < 0 ? NO_KEY : key_of(a.columns[start[n] + wanted], wanted);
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

// A group takes a run of a long row, and runs the statement for each position k of it.
#define FOR_LONG_ROWS(start, row_size, k)                                                     \
  for (long i = GROUP_X; i < LENGTH(LONG_RUNS); i += GROUPS)                                 \
    for (long row = LISTED(LONG_RUNS, i).x, start = ROW_START(row),                           \
              row_size = ROW_START(row + 1) - start, first = (long)LISTED(LONG_RUNS, i).y * TILE, \
              k = first + ITEM;                                                               \
         k < lesser(first + TILE, row_size); k += GROUP)

// Merges pairs of sorted stretches of `width` keys. Each key finds its own place.
KERNEL merge_runs(ENTRIES, global const int* lists, long width, global const ulong* keys,
                  global ulong* merged) {
  OPEN_ENTRIES(a);
  FOR_LONG_ROWS(start, row_size, k) {
    const ulong key = keys[start + k];
    const long other = lesser((k ^ width) & -width, row_size);
    long low = other, high = lesser(other + width, row_size);
    while (low < high) {
      const long middle = (low + high) / 2;
      if (keys[start + middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    merged[start + (k & ~width) + low - other] = key;
  }
}

KERNEL hold_values(ENTRIES, global const int* lists, global scalar* held) {
  OPEN_ENTRIES(a);
  FOR_LONG_ROWS(start, row_size, k) held[start + k] = a.values[start + k];
}

KERNEL place_values(ENTRIES, global const int* lists, global const ulong* keys,
                    global const scalar* held) {
  OPEN_ENTRIES(a);
  FOR_LONG_ROWS(start, row_size, k)
    place(a, start, k, keys[start + k], held[start + position_in(keys[start + k])]);
}
