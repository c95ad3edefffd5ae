// Y -= A X for a few columns, one for each GROUP_Y. A group owns BLOCK_ROWS rows. Each row's
// products are dealt out to SLICES work-items, placed so that neighbours read neighbouring memory.

#define SLICES (GROUP / BLOCK_ROWS)

KERNEL update_vector(MATRIX(a), MATRIX(x), MATRIX(y), long m, long k, long task_rows) {
  OPEN(a, A_LAYOUT);
  OPEN(x, GENERAL);
  OPEN(y, GENERAL);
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
    *address(y, i, GROUP_Y) -= sum;
  }
}
