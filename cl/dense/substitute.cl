// Solves L X = B in place for a triangle of at most BLOCK rows, in local memory. A group takes
// COLUMNS right-hand sides, and the work-items of each share its rows.
KERNEL substitute(MATRIX(l), long n, long unit, MATRIX(b), long count) {
  OPEN(l, L_LAYOUT);
  OPEN(b, B_LAYOUT);
  local scalar triangle[BLOCK][BLOCK + 1];
  local scalar x[COLUMNS][BLOCK + 1];
  const matrix mine = from(b, 0, GROUP_X * COLUMNS);
  const long width = count - GROUP_X * COLUMNS;

  FOR_TILE(i, j, BLOCK, BLOCK, L_LAYOUT) {
    if (i < n && j <= i - unit) triangle[j][i] = get(l, i, j);
  }
  FOR_TILE(i, j, BLOCK, COLUMNS, B_LAYOUT) {
    if (i < n && j < width) x[j][i] = get(mine, i, j);
  }
  SYNC();

  // Each work-item divides for itself, which saves a barrier a step. So x keeps the dividends.
  const int col = ITEM % COLUMNS;
  for (int k = 0; k + 1 < n; ++k) {
    if (col < width) {
      const scalar solved = unit ? x[col][k] : over(x[col][k], triangle[k][k]);
      for (int i = k + 1 + ITEM / COLUMNS; i < n; i += GROUP / COLUMNS)
        x[col][i] = minus_product(x[col][i], triangle[k][i], solved);
    }
    SYNC();
  }

  FOR_TILE(i, j, BLOCK, COLUMNS, B_LAYOUT) {
    if (i < n && j < width) put(mine, i, j, unit ? x[j][i] : over(x[j][i], triangle[i][i]));
  }
}
