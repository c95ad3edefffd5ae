// Products of strips with the unit triangle or the rows of a packed factor. A strip's columns are
// STRIDE apart.

// tile -= strip * T^T, for TILE_COLS rows of T from `row` on, of which those up to `last` exist.
INLINE void subtract_packed(lanes tile[TILE_COLS][VECTORS], global const lanes* strip,
                            global const stored* t, long order, long row, long last, long depth) {
  long offset[TILE_COLS];
  UNROLLED(r, TILE_COLS) offset[r] = fewer(r, last - row);
  t += row;
  ROLLED
  for (long k = 0; k < depth; t += order - ++k, strip += STRIDE) {
    UNROLLED(r, TILE_COLS) {
      const lanes factor = spread(widened(t[offset[r]]));
      UNROLLED(v, VECTORS) tile[r][v] = lanes_minus_product(tile[r][v], strip[v], factor);
    }
  }
}

// Solves X T^T = strip in place, where T is the unit triangle in the first `width` columns.
INLINE void substitute_packed(global lanes* strip, global const stored* t, long order, long width) {
  for (long c = 0; c < width; c += TILE_COLS) {
    lanes tile[TILE_COLS][VECTORS];
    UNROLLED(r, TILE_COLS)
      UNROLLED(v, VECTORS) tile[r][v] = strip[fewer(c + r, width - 1) * STRIDE + v];
    subtract_packed(tile, strip, t, order, c, width - 1, c);
    UNROLLED(r, TILE_COLS) {
      if (c + r >= width) continue;
      UNROLLED(s, TILE_COLS) {
        if (s >= r) continue;
        const lanes factor = spread(widened(t[packed_at(order, c + r, c + s)]));
        UNROLLED(v, VECTORS) tile[r][v] = lanes_minus_product(tile[r][v], tile[s][v], factor);
      }
      UNROLLED(v, VECTORS) strip[(c + r) * STRIDE + v] = tile[r][v];
    }
  }
}
