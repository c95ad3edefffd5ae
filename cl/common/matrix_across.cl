// Moves a square of a matrix whose rows are to lie across the vector lanes. It has LANES rows from
// i on and LANES columns from j on, of which `rows` by `cols` exist.

// The columns are more streams than a processor follows by itself.
INLINE global scalar* in_stream(matrix a, long i, long j) {
  PREFETCH((size_t)address(a, i, j) + 256);
  return address(a, i, j);
}

// The last row and column stand in for those that do not exist.
INLINE void get_square(matrix a, long i, long j, long rows, long cols, lanes square[LANES]) {
  if (a.row_stride == 1 && !IS_LESS(rows, LANES)) {
    UNROLLED(k, LANES) square[k] = load_adjacent(in_stream(a, i, j + lesser(k, cols - 1)));
    transpose_square(square);
  } else {
    ROLLED
    for (int k = 0; k < LANES; ++k) {
      global const scalar* p = address(a, i + lesser(k, rows - 1), j);
      scalar each[LANES];
      UNROLLED(lane, LANES) each[lane] = p[lesser(lane, cols - 1) * a.col_stride];
      square[k] = load_private(each);
    }
  }
  for (int k = 0; k < (PARTS == 2 && a.conjugated ? LANES : 0); ++k)
    square[k] = lanes_conjugate(square[k]);
}

// It spoils the square.
INLINE void put_square(matrix a, long i, long j, long rows, long cols, lanes square[LANES]) {
  for (int k = 0; k < (PARTS == 2 && a.conjugated ? LANES : 0); ++k)
    square[k] = lanes_conjugate(square[k]);
  if (a.row_stride == 1 && !IS_LESS(rows, LANES)) {
    transpose_square(square);
    UNROLLED(k, LANES) {
      if (IS_LESS(k, cols)) store_adjacent(in_stream(a, i, j + k), square[k]);
    }
    return;
  }
  ROLLED
  for (int k = 0; k < lesser(rows, LANES); ++k) {
    global scalar* p = address(a, i + k, j);
    scalar each[LANES];
    store_private(each, square[k]);
    UNROLLED(lane, LANES) {
      if (IS_LESS(lane, cols)) p[lane * a.col_stride] = each[lane];
    }
  }
}
