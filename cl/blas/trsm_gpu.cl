// Solves L X = B in place for a triangle of at most BLOCK rows, in local memory. A group takes
// COLUMNS right-hand sides, and the work-items of each share its rows.
KERNEL trsm(global scalar* l_buffer, global const long* l_table, long8 l_view,
            long n, long unit,
            global scalar* b_buffer, global const long* b_table, long8 b_view,
            long count) {
  if (is_extra_item()) return;
  const matrix l = open_l(l_buffer, l_table, l_view);
  const matrix b = open_b(b_buffer, b_table, b_view);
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
      const scalar solved = unit ? x[col][k] : divide(x[col][k], triangle[k][k]);
      for (int i = k + 1 + ITEM / COLUMNS; i < n; i += GROUP / COLUMNS)
        x[col][i] = minus_product(x[col][i], triangle[k][i], solved);
    }
    SYNC();
  }

  FOR_TILE(i, j, BLOCK, COLUMNS, B_LAYOUT) {
    if (i < n && j < width) put(mine, i, j, unit ? x[j][i] : divide(x[j][i], triangle[i][i]));
  }
}
