// Solves L X = B in place for many right-hand sides, with L's transpose already packed. A task
// holds TILE_ROWS right-hand sides in local memory, side by side in the vector lanes, and finds
// TILE_COLS unknowns of each at a time with gemm's own inner loop.
KERNEL trsm(global const scalar* packed, long packed_offset, long packed_stride,
            long n, long unit,
            global scalar* b_buffer, global const long* b_table, long8 b_view,
            long count) {
  packed += packed_offset + GROUP_Z * packed_stride;
  const matrix b = open_b(b_buffer, b_table, b_view);
  local lanes x[BLOCK * VECTORS];
  const matrix mine = transposed(from(b, 0, GROUP_X * TILE_ROWS));
  const long width = lesser(count - GROUP_X * TILE_ROWS, TILE_ROWS);

  load_strips(mine, width, n, n, x);
  for (long i = 0; i < n; i += TILE_COLS) {
    lanes tile[TILE_COLS][VECTORS];
    UNROLLED(r, TILE_COLS)
      UNROLLED(v, VECTORS) {
        tile[r][v] = i + r < n ? x[(i + r) * VECTORS + v] : spread(ZERO);
      }
    subtract_products(tile, x, packed + i * n, i);

    // column[s] is L(i + s, i + r).
    global const scalar* column = packed + i * n + i * TILE_COLS;
    UNROLLED(r, TILE_COLS) {
      if (i + r >= n) break;
      UNROLLED(v, VECTORS) {
        const lanes solved = unit ? tile[r][v] : lanes_divide(tile[r][v], spread(column[r]));
        x[(i + r) * VECTORS + v] = solved;
        UNROLLED(s, TILE_COLS) {
          if (s > r) tile[s][v] = lanes_minus_product(tile[s][v], solved, spread(column[s]));
        }
      }
      column += TILE_COLS;
    }
  }
  store_strip(mine, width, n, x);
}
