// Packs B into panels of TILE_COLS columns, each stored row after row and padded with zeros, which
// is the order in which subtract_products() reads them. A task packs a range of panels.
// With `upper` set, a panel ends with the row of its last column.
KERNEL pack(MATRIX(b), long rows, long cols, long upper, ARRAY(scalar, packed)) {
  OPEN_ARRAY(scalar, packed);
  OPEN(b, B_LAYOUT);
  const long panels = (cols + TILE_COLS - 1) / TILE_COLS;
  const long first = panels * GROUP_X / GROUPS * TILE_COLS;
  const long last = panels * (GROUP_X + 1) / GROUPS * TILE_COLS;

  // Rows that are contiguous are read a few at a time, from end to end.
  const long band = B_LAYOUT == ROW_MAJOR ? 8 : rows;
  for (long top = 0; top < rows; top += band) {
    for (long col = first; col < last; col += TILE_COLS) {
      const long bottom = lesser(top + band, upper ? lesser(col + TILE_COLS, rows) : rows);
      global scalar* panel = packed + col * rows;
      if (col + TILE_COLS <= cols) {
        for (long i = top; i < bottom; ++i)
          UNROLLED(j, TILE_COLS) panel[i * TILE_COLS + j] = get(b, i, col + j);
      } else {
        for (long i = top; i < bottom; ++i)
          UNROLLED(j, TILE_COLS) {
            panel[i * TILE_COLS + j] = col + j < cols ? get(b, i, col + j) : ZERO;
          }
      }
    }
  }
}
