// The CPU shape's inner loops. A strip is TILE_ROWS rows of a matrix in local memory, stored column
// after column as VECTORS `lanes` each, and padded with zeros.

// Where rows i to i + LANES of column j are, in consecutive strips of `cols` columns.
INLINE long in_strips(long i, long j, long cols) {
  return (i / TILE_ROWS * cols + j) * VECTORS + i % TILE_ROWS / LANES;
}

// The columns of a row-major matrix that move as whole squares, transposed in registers.
INLINE long in_squares(matrix a, long rows, long cols) {
  return a.layout == ROW_MAJOR && rows >= LANES ? cols - cols % LANES : 0;
}

INLINE void load_strips(matrix a, long rows, long cols, local lanes* strips) {
  if (a.layout == COLUMN_MAJOR) {
    for (long j = 0; j < cols; ++j)
      for (long i = 0; i < rows; i += TILE_ROWS) {
        local lanes* column = strips + in_strips(i, j, cols);
        UNROLLED(v, VECTORS) column[v] = get_lanes(a, i + v * LANES, j, rows - i - v * LANES);
      }
    return;
  }
  for (long i = 0; i < (rows + TILE_ROWS - 1) / TILE_ROWS * TILE_ROWS; i += LANES) {
    local lanes* row = strips + in_strips(i, 0, cols);
    long j = 0;
    for (; j < in_squares(a, rows - i, cols); j += LANES) {
      lanes square[LANES];
      UNROLLED(k, LANES) square[k] = get_lanes(transposed(a), j, i + k, LANES);
      transpose_square(square);
      UNROLLED(k, LANES) row[(j + k) * VECTORS] = square[k];
    }
    for (; j < cols; ++j) row[j * VECTORS] = get_lanes(a, i, j, rows - i);
  }
}

INLINE void store_strip(matrix a, long rows, long cols, local const lanes* strip) {
  if (a.layout == COLUMN_MAJOR) {
    for (long j = 0; j < cols; ++j)
      UNROLLED(v, VECTORS) put_lanes(a, v * LANES, j, rows - v * LANES, strip[j * VECTORS + v]);
    return;
  }
  for (long i = 0; i < rows; i += LANES) {
    local const lanes* row = strip + i / LANES;
    long j = 0;
    for (; j < in_squares(a, rows - i, cols); j += LANES) {
      lanes square[LANES];
      UNROLLED(k, LANES) square[k] = row[(j + k) * VECTORS];
      transpose_square(square);
      UNROLLED(k, LANES) put_lanes(transposed(a), j, i + k, LANES, square[k]);
    }
    for (; j < cols; ++j) put_lanes(a, i, j, rows - i, row[j * VECTORS]);
  }
}

// tile -= strip * panel, over `depth` columns of the strip. Nearly all the flops happen here, with
// the tile in registers.
INLINE void subtract_products(lanes tile[TILE_COLS][VECTORS], local const lanes* strip,
                              global const scalar* panel, long depth) {
  for (long k = 0; k < depth; ++k, strip += VECTORS, panel += TILE_COLS)
    rank_one_update(tile, strip, panel);
}
