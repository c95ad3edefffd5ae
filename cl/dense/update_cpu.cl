// C -= A B, with B already packed. A task owns a block of C. For each DEPTH columns of A it packs
// its rows into local memory, which stays in the L2 cache while B's panels pass through L1.

// Adds a tile to the top left of C, of which `rows` by `cols` exist. C's row stride is positive.
INLINE void add_tile(matrix c, long rows, long cols, lanes tile[TILE_COLS][VECTORS]) {
  if (c.layout == COLUMN_MAJOR && rows >= TILE_ROWS && cols >= TILE_COLS) {
    UNROLLED(j, TILE_COLS) UNROLLED(v, VECTORS) {
      global scalar* p = c.data + j * c.col_stride + v * LANES;
      store_adjacent(p, lanes_plus(load_adjacent(p), tile[j][v]));
    }
    return;
  }
  // The copy keeps `tile` in registers, which indexing it by a variable would not.
  lanes edge[TILE_COLS][VECTORS];
  UNROLLED(j, TILE_COLS) UNROLLED(v, VECTORS) edge[j][v] = tile[j][v];
  for (long j = 0; j < lesser(cols, TILE_COLS); ++j)
    for (long i = 0; i < lesser(rows, TILE_ROWS); i += LANES)
      put_lanes(c, i, j, rows - i, lanes_plus(get_lanes(c, i, j, rows - i), edge[j][i / LANES]));
}

KERNEL update(MATRIX(a), global const scalar* packed, MATRIX(c), long m, long n, long k,
              long task_rows, long task_cols) {
  OPEN(a, A_LAYOUT);
  OPEN(c, C_LAYOUT);
  local lanes strips[BLOCK_ROWS / LANES * DEPTH];
  const long top = GROUP_X * task_rows;
  const long rows = lesser(m - top, task_rows);
  const long left = GROUP_Y * task_cols;
  const long right = lesser(left + task_cols, n);

  for (long start = 0; start < k; start += DEPTH) {
    const long depth = lesser(k - start, DEPTH);
    load_strips(from(a, top, start), rows, depth, strips);
    for (long j = left; j < right; j += TILE_COLS) {
      global const scalar* panel = packed + j * k + start * TILE_COLS;
      for (long i = 0; i < rows; i += TILE_ROWS) {
        const matrix corner = from(c, top + i, j);
        lanes tile[TILE_COLS][VECTORS];
        UNROLLED(col, TILE_COLS) UNROLLED(v, VECTORS) {
          tile[col][v] = spread(ZERO);
          PREFETCH(address(corner, v * LANES, col));
        }
        subtract_products(tile, strips + i / LANES * depth, panel, depth);
        add_tile(corner, rows - i, right - j, tile);
      }
    }
  }
}
