// Cholesky of the lower triangle of at most BLOCK rows, by one group, in local memory.

// Work-items are arranged DOWN by ACROSS over the part that a step updates.
enum { DOWN = GROUP < 32 ? GROUP : 32, ACROSS = GROUP / DOWN };

KERNEL potrf(global scalar* a_buffer, global const long* a_table, long8 a_view, long n) {
  if (is_extra_item()) return;
  const matrix a = open_a(a_buffer, a_table, a_view);
  local scalar l[BLOCK][BLOCK + 1];
  FOR_TILE(i, j, BLOCK, BLOCK, A_LAYOUT) {
    if (i < n && j <= i) l[j][i] = get(a, i, j);
  }
  SYNC();

  for (int k = 0; k + 1 < n; ++k) {
    const real root = root_of(l[k][k]);
    FOR_GROUP(i, k + 1, n) l[k][i] /= root;
    SYNC();
    for (int j = k + 1 + ITEM / DOWN; j < n; j += ACROSS) {
      const scalar factor = conjugate(l[k][j]);
      for (int i = j + ITEM % DOWN; i < n; i += DOWN)
        l[j][i] = minus_product(l[j][i], l[k][i], factor);
    }
    SYNC();
  }

  FOR_TILE(i, j, BLOCK, BLOCK, A_LAYOUT) {
    if (i < n && j <= i) put(a, i, j, i == j ? from_real(root_of(l[j][j])) : l[j][i]);
  }
}
