// Solves L X = B in place for many right-hand sides, with L's transpose already packed. A task
// holds TILE_ROWS right-hand sides in local memory, side by side in the vector lanes, and finds
// TILE_COLS unknowns of each at a time with the update's own inner loop.
KERNEL solve_strip(ARRAY(const scalar, packed), long n, long unit, MATRIX(b), long count) {
  OPEN_ARRAY(const scalar, packed);
  OPEN(b, B_LAYOUT);
  local lanes x[BLOCK * VECTORS];
  const matrix mine = transposed(from(b, 0, GROUP_X * TILE_ROWS));
  const long width = lesser(count - GROUP_X * TILE_ROWS, TILE_ROWS);

  load_strips(mine, width, n, x);
  for (long i = 0; i < n; i += TILE_COLS) {
    lanes tile[TILE_COLS][VECTORS];
    UNROLLED(r, TILE_COLS) UNROLLED(v, VECTORS) {
      tile[r][v] = i + r < n ? x[(i + r) * VECTORS + v] : spread(ZERO);
    }
    subtract_products(tile, x, packed + i * n, i);

    // column[s] is L(i + s, i + r).
    global const scalar* column = packed + i * n + i * TILE_COLS;
    UNROLLED(r, TILE_COLS) {
      if (i + r >= n) break;
      UNROLLED(v, VECTORS) {
        const lanes solved = unit ? tile[r][v] : lanes_over(tile[r][v], spread(column[r]));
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
