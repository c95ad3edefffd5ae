// The entries of a CSR matrix or of a matrix of blocks, row by row. A row's entries are numbered
// through its blocks.

#define ENTRY_PARAMETERS                                                         \
  global const csr_index *offsets, long first_offset, long block_rows, long base, \
      global const csr_index *columns, long first_column,                        \
      global const scalar *values, long first_value, long conjugated, long block, long row_major

typedef struct {
  csr_rows csr;
  global const csr_index* columns;
  global const scalar* values;
  bool conjugated, row_major;
  long block;
} entries;

#define OPEN_ENTRIES(name)                                                                    \
  const entries name = {{offsets + first_offset, block_rows, base}, columns + first_column,   \
                        values + first_value, conjugated != 0, row_major != 0,                \
                        HAS_BLOCKS ? block : 1}

INLINE long first_entry(const entries* a, long i) {
  return row_start(a->csr, i / a->block) * a->block;
}
INLINE long end_of_entries(const entries* a, long i) { return first_entry(a, i + a->block); }

INLINE long column_at(const entries* a, long e) {
  return ((long)a->columns[e / a->block] - a->csr.base) * a->block + e % a->block;
}

INLINE scalar value_at(const entries* a, long i, long e) {
  const long down = i % a->block, across = e % a->block;
  const scalar value = a->values[(e - across) * a->block + (a->row_major ? down * a->block + across
                                                                         : across * a->block + down)];
  return a->conjugated ? conjugate(value) : value;
}
