// Packs B into panels of TILE_COLS columns, each stored row after row and padded with zeros, which
// is the order in which subtract_products() reads them. A task packs a range of panels.
// With `upper` set, a panel ends with the row of its last column.
KERNEL gemm_pack(global scalar* b_buffer, global const long* b_table, long8 b_view,
                 long rows, long cols, long upper,
                 global scalar* packed, long packed_offset, long packed_stride) {
  packed += packed_offset + GROUP_Z * packed_stride;
  const matrix b = open_b(b_buffer, b_table, b_view);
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
