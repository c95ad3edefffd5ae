// What both shapes' row sorts share. A key is a column above a position in the row, so no two are
// equal, any sort of them is stable, and each says where its value is.

// One step of a sorting network.
INLINE void order_pair(sort_key* key, const int i, const int j) {
  const sort_key a = key[i], b = key[j];
  key[i] = a < b ? a : b;
  key[j] = a < b ? b : a;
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
KERNEL number_entries(long count, global csr_index* origins, long first_origin) {
  FOR_EACH(e, count) origins[first_origin + e] = (csr_index)e;
}
