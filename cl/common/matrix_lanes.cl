// Moves `lanes` to and from a matrix of any layout.

// Rows i to i + LANES of column j, of which only the first `count` need exist. The rest are zero.
INLINE lanes get_lanes(matrix a, long i, long j, long count) {
  global const scalar* p = address(a, i, j);
  lanes value;
  if (a.layout != COLUMN_MAJOR || count < LANES) {
    scalar each[LANES];
    for (int lane = 0; lane < LANES; ++lane)
      each[lane] = lane < count ? p[lane * a.row_stride] : ZERO;
    value = load_private(each);
  } else if (a.row_stride > 0) {
    value = load_adjacent(p);
  } else {
    value = lanes_reversed(load_adjacent(p - (LANES - 1)));
  }
  return a.conjugated ? lanes_conjugate(value) : value;
}

INLINE void put_lanes(matrix a, long i, long j, long count, lanes seen) {
  global scalar* p = address(a, i, j);
  const lanes value = a.conjugated ? lanes_conjugate(seen) : seen;
  if (a.layout != COLUMN_MAJOR || count < LANES) {
    scalar each[LANES];
    store_private(each, value);
    for (int lane = 0; lane < lesser(count, LANES); ++lane) p[lane * a.row_stride] = each[lane];
  } else if (a.row_stride > 0) {
    store_adjacent(p, value);
  } else {
    store_adjacent(p - (LANES - 1), lanes_reversed(value));
  }
}

// Transposes a square by log2(LANES) perfect shuffles.
INLINE void transpose_square(lanes square[LANES]) {
#pragma unroll
  for (int stage = 1; stage < LANES; stage *= 2) {
    lanes next[LANES];
    UNROLLED(k, LANES / 2) {
      next[k] = lanes_evens(square[2 * k], square[2 * k + 1]);
      next[k + LANES / 2] = lanes_odds(square[2 * k], square[2 * k + 1]);
    }
    UNROLLED(k, LANES) square[k] = next[k];
  }
}
