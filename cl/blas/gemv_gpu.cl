// Y = beta Y + alpha A X for a few columns, one for each GROUP_Y. A group owns BLOCK_ROWS rows.
// Each row is dealt out to SLICES work-items, so that neighbours read neighbouring memory.

enum { SLICES = GROUP / BLOCK_ROWS };

KERNEL gemv(global scalar* a_buffer, global const long* a_table, long8 a_view,
            global scalar* x_buffer, global const long* x_table, long8 x_view,
            global scalar* y_buffer, global const long* y_table, long8 y_view,
            long m, long k, scalar alpha, scalar beta, long task_rows) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  const matrix x = open_any(x_buffer, x_table, x_view);
  const matrix y = open_any(y_buffer, y_table, y_view);
  local scalar sums[SLICES][BLOCK_ROWS];
  const int row = A_LAYOUT == ROW_MAJOR ? ITEM / SLICES : ITEM % BLOCK_ROWS;
  const int slice = A_LAYOUT == ROW_MAJOR ? ITEM % SLICES : ITEM / BLOCK_ROWS;
  const long i = GROUP_X * task_rows + row;

  scalar sum = ZERO;
  if (i < m) {
#pragma unroll 4
    for (long j = slice; j < k; j += SLICES)
      sum = plus_product(sum, get(a, i, j), get(x, j, GROUP_Y));
  }
  sums[slice][row] = sum;
  SYNC();
  if (slice == 0 && i < m) {
    for (int other = 1; other < SLICES; ++other) sum += sums[other][row];
    *address(y, i, GROUP_Y) = plus_product(scaled(beta, address(y, i, GROUP_Y)), alpha, sum);
  }
}
