// Y -= A X for a few columns, one for each GROUP_Y. A task owns up to BLOCK_ROWS rows. Memory bounds
// it, so A is read once, in STREAMS sequential streams at a time.

#define STREAMS 8

#if A_LAYOUT == ROW_MAJOR

// Subtracts from y the products of `count` rows of A with the `depth` elements of x.
INLINE void subtract_dots(matrix a, const int count, long depth, local const lanes* x, matrix y) {
  lanes sum[STREAMS];
  UNROLLED(s, count) sum[s] = spread(ZERO);
  for (long j = 0; j < depth; j += LANES)
    UNROLLED(s, count) {
      sum[s] = lanes_minus_product(sum[s], get_lanes(transposed(a), j, s, depth - j), x[j / LANES]);
    }
  UNROLLED(s, count) put(y, s, 0, get(y, s, 0) + lanes_sum(sum[s]));
}

INLINE void update_rows(matrix a, matrix x, matrix y, long rows, long k, local lanes* room) {
  for (long start = 0; start < k; start += BLOCK_ROWS) {
    const long depth = lesser(k - start, BLOCK_ROWS);
    for (long j = 0; j < depth; j += LANES) room[j / LANES] = get_lanes(x, start + j, 0, depth - j);
    long i = 0;
    for (; i + STREAMS <= rows; i += STREAMS)
      subtract_dots(from(a, i, start), STREAMS, depth, room, from(y, i, 0));
    for (; i < rows; ++i) subtract_dots(from(a, i, start), 1, depth, room, from(y, i, 0));
  }
}

#else

// Subtracts from y the product of `count` columns of A with x.
INLINE void subtract_columns(matrix a, long rows, const int count, matrix x, local lanes* y) {
  lanes factor[STREAMS];
  UNROLLED(s, count) factor[s] = spread(get(x, s, 0));
  for (long i = 0; i < rows; i += LANES) {
    lanes sum = y[i / LANES];
    UNROLLED(s, count) sum = lanes_minus_product(sum, get_lanes(a, i, s, rows - i), factor[s]);
    y[i / LANES] = sum;
  }
}

INLINE void update_rows(matrix a, matrix x, matrix y, long rows, long k, local lanes* room) {
  for (long i = 0; i < rows; i += LANES) room[i / LANES] = get_lanes(y, i, 0, rows - i);
  long j = 0;
  for (; j + STREAMS <= k; j += STREAMS)
    subtract_columns(from(a, 0, j), rows, STREAMS, from(x, j, 0), room);
  for (; j < k; ++j) subtract_columns(from(a, 0, j), rows, 1, from(x, j, 0), room);
  for (long i = 0; i < rows; i += LANES) put_lanes(y, i, 0, rows - i, room[i / LANES]);
}

#endif

KERNEL update_vector(MATRIX(a), MATRIX(x), MATRIX(y), long m, long k, long task_rows) {
  OPEN(a, A_LAYOUT);
  OPEN(x, GENERAL);
  OPEN(y, GENERAL);
  local lanes room[BLOCK_ROWS / LANES];
  const long top = GROUP_X * task_rows;
  update_rows(from(a, top, 0), from(x, 0, GROUP_Y), from(y, top, GROUP_Y),
              lesser(m - top, task_rows), k, room);
}
