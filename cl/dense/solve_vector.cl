// Solves L X = B in place for a few columns, one for each task. It reads L once, in memory order,
// with the vector update's own loops.

#define STEP 16

KERNEL solve_vector(MATRIX(l), long n, long unit, MATRIX(b)) {
  OPEN(l, A_LAYOUT);
  OPEN(b, GENERAL);
  local lanes room[BLOCK_ROWS / LANES];
  const matrix x = from(b, 0, GROUP_X);

  for (long top = 0; top < n; top += STEP) {
    const long end = lesser(top + STEP, n);
    if (A_LAYOUT == ROW_MAJOR) update_rows(from(l, top, 0), x, from(x, top, 0), end - top, top, room);
    for (long j = top; j < end; ++j) {
      // The substitution is a chain of short steps, which leaves time to fetch what comes after it.
      if (A_LAYOUT != ROW_MAJOR)
        for (long i = end; i < n; i += 64 / sizeof(scalar)) PREFETCH(address(l, i, j));
      PREFETCH(address(l, end, j + STEP));
      const scalar solved = unit ? get(x, j, 0) : over(get(x, j, 0), get(l, j, j));
      put(x, j, 0, solved);
      for (long i = j + 1; i < end; ++i) put(x, i, 0, minus_product(get(x, i, 0), get(l, i, j), solved));
    }
    if (A_LAYOUT != ROW_MAJOR)
      update_rows(from(l, end, top), from(x, top, 0), from(x, end, 0), n - end, end - top, room);
  }
}
