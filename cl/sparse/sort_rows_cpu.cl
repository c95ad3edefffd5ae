// A task takes a stretch of rows and passes over those that are sorted. Short rows go through a
// sorting network eight at a time, one in each vector lane. Longer ones get a radix sort.

// The network's keys have 32 bits, since few processors have a minimum of wider integers.
enum { WAYS = 8, WIDEST_DIGIT = 11 };

typedef struct {
  long start[WAYS];
  int row_size[WAYS];
  int count, longest;
} batch;

INLINE void sort_batch(entries a, batch* rows) {
  sort_key key[SHORT_ROW];
  uint* const each = (uint*)key;
  UNROLLED(k, SHORT_ROW) key[k] = UINT_MAX;
  for (int way = 0; way < rows->count; ++way)
    ROLLED
    for (int k = 0; k < rows->row_size[way]; ++k)
      each[k * WAYS + way] = (uint)a.columns[rows->start[way] + k] * SHORT_ROW + k;

  sort_keys(key, rows->longest);

  for (int way = 0; way < rows->count; ++way) {
    const long start = rows->start[way];
    scalar held[SHORT_ROW];
    for (int k = 0; k < rows->row_size[way]; ++k) held[k] = a.values[start + k];
    ROLLED
    for (int k = 0; k < rows->row_size[way]; ++k) {
      const uint column = each[k * WAYS + way] / SHORT_ROW,
                 position = each[k * WAYS + way] % SHORT_ROW;
      place(a, start, k, key_of(column, position), held[position]);
    }
  }
  rows->count = rows->longest = 0;
}

// `keys` holds twice the row, and `held` the row. Digits are about as wide as the row
// is long, so that counting costs no more than moving.
INLINE void radix_sort(entries a, long start, long row_size, global ulong* keys,
                       global scalar* held) {
  uint differing = 0;
  for (long k = 0; k < row_size; ++k) {
    keys[k] = key_of(a.columns[start + k], k);
    held[k] = a.values[start + k];
    differing |= (uint)(a.columns[start + k] ^ a.columns[start]);
  }
  const int bits = 32 - clz(differing);
  const int widest = (int)lesser(65 - clz(row_size), WIDEST_DIGIT);
  const int passes = (bits + widest - 1) / widest, width = (bits + passes - 1) / passes;
  const uint mask = (1u << width) - 1;

  global ulong* sorted = keys + row_size;
  for (int shift = 32; shift < 32 + bits; shift += width) {
    uint next[1 << WIDEST_DIGIT];
    for (uint digit = 0; digit <= mask; ++digit) next[digit] = 0;
    for (long k = 0; k < row_size; ++k) ++next[keys[k] >> shift & mask];
    for (uint digit = 0, before = 0; digit <= mask; ++digit) {
      const uint count = next[digit];
      next[digit] = before;
      before += count;
    }
    for (long k = 0; k < row_size; ++k) sorted[next[keys[k] >> shift & mask]++] = keys[k];
    global ulong* const spare = keys;
    keys = sorted;
    sorted = spare;
  }
  for (long k = 0; k < row_size; ++k) place(a, start, k, keys[k], held[position_in(keys[k])]);
}

// Each task has `spare_size` entries of the spare arrays. If that is 0, it has those beside its own
// rows. Rows of up to `short_row` entries go through the network.
KERNEL sort_rows(global const csr_index* offsets, long first_offset, long rows, long base,
                 global csr_index* columns, long first_column,
                 global scalar* values, long first_value,
                 global csr_index* origins, long first_origin,
                 long short_row, long spare_size, global ulong* spare_keys,
                 global scalar* spare_values) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const entries a = {columns + first_column, values + first_value, origins + first_origin};
  const long first = first_row_of_task(GROUP_X, csr);
  const long last = first_row_of_task(GROUP_X + 1, csr);
  const long spare = spare_size > 0 ? spare_size * GROUP_X : row_start(csr, first);
  batch waiting;
  waiting.count = waiting.longest = 0;
  for (long i = first; i <= last; ++i) {
    if (waiting.count == WAYS || (i == last && waiting.count > 0)) sort_batch(a, &waiting);
    if (i == last) break;
    const long start = row_start(csr, i), row_size = row_start(csr, i + 1) - start;
    READ_AHEAD(a.columns + start);
    if (is_sorted(a, start, start + row_size)) continue;
    if (row_size > short_row) {
      radix_sort(a, start, row_size, spare_keys + 2 * spare, spare_values + spare);
      continue;
    }
    for (long k = 0; k < row_size; k += 64 / sizeof(scalar)) READ_AHEAD(a.values + start + k);
    waiting.start[waiting.count] = start;
    waiting.row_size[waiting.count++] = (int)row_size;
    waiting.longest = (int)greater(waiting.longest, row_size);
  }
}
