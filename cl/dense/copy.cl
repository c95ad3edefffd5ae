// Copies a matrix, or writes out one triangle of it. TO is never row-major.

// Element (i, j) of the source is kept if it is in the band. Others are zero, except that
// a diagonal that is left out is one.
INLINE scalar banded(matrix a, long i, long j, BAND) {
  if (IN_BAND(i, j)) return get(a, i, j);
  return i == j ? ONE : ZERO;
}

#if FROM_LAYOUT == ROW_MAJOR

// A group transposes squares through local memory, so that it reads and writes in memory order.
KERNEL copy(MATRIX(source), MATRIX(target), long rows, long cols, BAND) {
  OPEN(source, FROM_LAYOUT);
  OPEN(target, TO_LAYOUT);
  local scalar square[TILE][TILE + 1];
  const long down = (rows + TILE - 1) / TILE;
  const long across = (cols + TILE - 1) / TILE;
  for (long tile = GROUP_X; tile < down * across; tile += GROUPS) {
    const long row = tile % down * TILE;
    const long col = tile / down * TILE;
    FOR_TILE(i, j, TILE, TILE, ROW_MAJOR) {
      if (row + i < rows && col + j < cols)
        square[j][i] = banded(source, row + i, col + j, lowest, highest);
    }
    SYNC();
    FOR_TILE(i, j, TILE, TILE, COLUMN_MAJOR) {
      if (row + i < rows && col + j < cols) put(target, row + i, col + j, square[j][i]);
    }
    SYNC();
  }
}

#else

// The launch shares the elements, counted column after column.
KERNEL copy(MATRIX(source), MATRIX(target), long rows, long cols, BAND) {
  OPEN(source, FROM_LAYOUT);
  OPEN(target, TO_LAYOUT);
#if CPU_SHAPE
  const long first = rows * cols * GROUP_X / GROUPS;
  const long last = rows * cols * (GROUP_X + 1) / GROUPS;
  for (long j = first / rows; j * rows < last; ++j)
    for (long i = greater(first - j * rows, 0); i < lesser(last - j * rows, rows); ++i)
      put(target, i, j, banded(source, i, j, lowest, highest));
#else
  FOR_EACH(at, rows * cols) {
    const long j = at / rows;
    const long i = at - j * rows;
    put(target, i, j, banded(source, i, j, lowest, highest));
  }
#endif
}

#endif
