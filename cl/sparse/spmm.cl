// Y = alpha A X + beta Y. A work-item takes HELD `lanes` of a row of Y, so that it reads each entry
// of A once for all of them. Neighbouring work-items write neighbouring memory.

enum { WIDTH = HELD * LANES };

INLINE void multiply_row(csr_rows csr, global const csr_index* columns,
                         global const scalar* values, long i, matrix xt, long count,
                         lanes sum[HELD]) {
  for (long e = row_start(csr, i); e < row_start(csr, i + 1); ++e) {
    const lanes factor = spread(values[e]);
    const long j = (long)columns[e] - csr.base;
    UNROLLED(k, HELD)
      sum[k] = lanes_minus_product(sum[k], get_lanes(xt, k * LANES, j, count - k * LANES), factor);
  }
}

MANY_REGISTERS KERNEL spmm(
    global const csr_index* offsets, long first_offset, long rows, long base,
    global const csr_index* columns, long first_column,
    global const scalar* values, long first_value,
    global scalar* x_buffer, global const long* x_table, long8 x_view,
    global scalar* y_buffer, global const long* y_table, long8 y_view,
    long cols, scalar alpha, scalar beta) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const matrix x = open_x(x_buffer, x_table, x_view);
  const matrix y = open_any(y_buffer, y_table, y_view);
  const long blocks = (cols + WIDTH - 1) / WIDTH;
  FOR_EACH(at, rows * blocks) {
    const long i = X_LAYOUT == ROW_MAJOR ? at / blocks : at % rows;
    const long left = (X_LAYOUT == ROW_MAJOR ? at % blocks : at / rows) * WIDTH;
    const matrix xt = transposed(from(x, 0, left)), yt = transposed(from(y, 0, left));
    lanes sum[HELD];
    UNROLLED(k, HELD) sum[k] = spread(ZERO);
    if (CPU_SHAPE && left + WIDTH <= cols) {
      multiply_row(csr, columns + first_column, values + first_value, i, xt, WIDTH, sum);
    } else {
      multiply_row(csr, columns + first_column, values + first_value, i, xt, cols - left, sum);
    }
    UNROLLED(k, HELD) {
      const long count = cols - left - k * LANES;
      const lanes old = get_lanes(yt, k * LANES, i, is_zero(beta) ? 0 : count);
      put_lanes(yt, k * LANES, i, count,
                lanes_minus_product(lanes_times(old, spread(beta)), sum[k], spread(alpha)));
    }
  }
}
