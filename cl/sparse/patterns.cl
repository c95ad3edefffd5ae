// Steps that build one pattern from another.

// Adds the rows' lengths to the 64-bit number in found[0] and found[1], and raises found[2] to the
// longest. Ends the list with a zero, ready for the scan.
KERNEL measure_rows(global int* lengths, long rows, global uint* found) {
  long total = 0, longest = 0;
  FOR_EACH(i, rows) {
    total += lengths[i];
    longest = greater(longest, lengths[i]);
  }
  if (GROUP_X == 0 && ITEM == 0) lengths[rows] = 0;
  if (total == 0) return;
  const long high = (atomic_add(found, (uint)total) + total) >> 32;
  if (high > 0) atomic_add(found + 1, (uint)high);
  atomic_max(found + 2, (uint)longest);
}

// Sets a `bit` of *disorder if the columns of some row do not rise.
KERNEL find_disorder(PLAIN(a), long rows, long bit, global int* disorder) {
  OPEN(a);
  bool found = false;
  FOR_EACH(i, rows) {
    int previous = -1;
    FOR_ROW(e, a, i) {
      found |= a.columns[e] <= previous;
      previous = a.columns[e];
    }
  }
  if (found) atomic_or(disorder, 1 << bit);
}

// A matrix's pattern of blocks is the product of two: its rows, joined `size` at a time, and the
// matrix that takes each column to its block. This makes the offsets of both, and the latter.
KERNEL prepare_blocks(global const int* offsets, long block_rows, long cols, long size,
                      global int* joined_offsets, global int* counting, global int* blocks) {
  FOR_EACH(i, block_rows + 1) joined_offsets[i] = offsets[i * size];
  FOR_EACH(j, cols + 1) counting[j] = (int)j;
  FOR_EACH(j, cols) blocks[j] = (int)((uint)j / (uint)size);
}

// Makes each entry of A a full block of `height` by `width`.
KERNEL expand_blocks(PLAIN(a), long rows, long team_wanted, long height, long width,
                     global int* offsets, global int* columns) {
  OPEN(a);
  const int team = team_size(team_wanted);
  FOR_EACH(at, rows * team) {
    const long i = team_of(at, team), start = a.offsets[i], count = a.offsets[i + 1] - start;
    for (long r = 0; r < height; ++r) {
      const long first = (start * height + r * count) * width;
      if (place_in(team) == 0) offsets[i * height + r + 1] = (int)(first + count * width);
      FOR_SHARE(e, a, i, team) {
        ROLLED
        for (long c = 0; c < width; ++c)
          columns[first + (e - start) * width + c] = (int)(a.columns[e] * width + c);
      }
    }
    if (at == 0) offsets[0] = 0;
  }
}

// Packs some items of an array, each of which is so many `words`, or else `unpacks` them.
KERNEL move_items(global const int* items, long count, long words, global int* array, long first,
                  global int* packed, long unpacks) {
  FOR_EACH(k, count) {
    global int* item = array + first + items[k] * words;
    global const int* from = unpacks ? packed + k * words : item;
    global int* to = unpacks ? item : packed + k * words;
    ROLLED
    for (long w = 0; w < words; ++w) to[w] = from[w];
  }
}

// The two steps of a transpose. The CPU shape gives them one task, which then needs no atomics and
// leaves the rows sorted.
INLINE int take_place(global int* counter) {
  return CPU_SHAPE ? (*counter)++ : atomic_inc(counter);
}

KERNEL count_by_column(global const int* columns, long entries, global int* counts) {
  FOR_EACH(e, entries) take_place(counts + columns[e]);
}

KERNEL deal_rows(PLAIN(a), long rows, global int* places, global int* dealt) {
  OPEN(a);
  FOR_EACH(i, rows) FOR_ROW(e, a, i) dealt[take_place(places + a.columns[e])] = (int)i;
}
