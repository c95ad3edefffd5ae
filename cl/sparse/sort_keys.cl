// What both shapes' row sorts share. A key is a column above a position in the row, so no two are
// equal, any sort of them is stable, and each says where its value is.

// The generator defines NETWORK_8, NETWORK_16 and NETWORK_32, which sort key[0], key[1] and so on.
#define ORDER_PAIR(i, j)                                       \
  {                                                            \
    const KEY low = key[i] < key[j] ? key[i] : key[j];         \
    key[j] = key[i] < key[j] ? key[j] : key[i];                \
    key[i] = low;                                              \
  }

INLINE ulong key_of(csr_index column, long position) { return (ulong)column << 32 | position; }
INLINE csr_index column_in(ulong key) { return (csr_index)(key >> 32); }
INLINE long position_in(ulong key) { return (uint)key; }

// The arrays that are sorted. `origins` may be null.
typedef struct {
  global csr_index* columns;
  global scalar* values;
  global csr_index* origins;
} entries;

#define ENTRIES \
  CSR_ROWS, ARRAY(csr_index, columns), ARRAY(scalar, values), ARRAY(csr_index, origins)
#define OPEN_ENTRIES(a)                                       \
  OPEN_ARRAY(const csr_index, offsets);                       \
  const entries a = {START_OF(columns, 0), START_OF(values, 0), \
                     origins_buffer ? START_OF(origins, 0) : 0}

INLINE bool is_sorted(entries a, long start, long end) {
  for (long e = start + 1; e < end; ++e)
    if (a.columns[e] < a.columns[e - 1]) return false;
  return true;
}

// Makes `key` and its value entry k of the row that begins at `start`.
INLINE void place(entries a, long start, long k, ulong key, scalar value) {
  a.columns[start + k] = column_in(key);
  a.values[start + k] = value;
  if (a.origins) a.origins[start + k] = (csr_index)(start + position_in(key));
}

// Sorted rows are not written, so each entry starts as its own origin.
KERNEL number_entries(long count, ARRAY(csr_index, origins)) {
  OPEN_ARRAY(csr_index, origins);
  FOR_EACH(e, count) origins[e] = (csr_index)e;
}
