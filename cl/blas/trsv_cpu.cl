// Solves L X = B in place for a few columns, one for each task. It reads L once, in memory order,
// with gemv's own loops.

enum { STEP = 16 };

KERNEL trsv(global scalar* l_buffer, global const long* l_table, long8 l_view,
            long n, long unit,
            global scalar* b_buffer, global const long* b_table, long8 b_view) {
  const matrix l = open_a(l_buffer, l_table, l_view);
  const matrix b = open_any(b_buffer, b_table, b_view);
  local lanes cached[BLOCK_ROWS / LANES];
  const matrix x = from(b, 0, GROUP_X);

  for (long top = 0; top < n; top += STEP) {
    const long end = lesser(top + STEP, n);
    if (A_LAYOUT == ROW_MAJOR)
      subtract_product(from(l, top, 0), x, ONE, from(x, top, 0), end - top, top, cached);
    for (long j = top; j < end; ++j) {
      // The substitution is a chain of short steps, which leaves time to fetch what comes after it.
      if (A_LAYOUT != ROW_MAJOR)
        for (long i = end; i < n; i += 64 / sizeof(scalar)) PREFETCH(address(l, i, j));
      PREFETCH(address(l, end, j + STEP));
      const scalar solved = unit ? get(x, j, 0) : divide(get(x, j, 0), get(l, j, j));
      put(x, j, 0, solved);
      for (long i = j + 1; i < end; ++i)
        put(x, i, 0, minus_product(get(x, i, 0), get(l, i, j), solved));
    }
    if (A_LAYOUT != ROW_MAJOR)
      subtract_product(from(l, end, top), from(x, top, 0), ONE, from(x, end, 0), n - end,
                       end - top, cached);
  }
}
