// Copies a row-major matrix, or writes out one triangle of it, to one that is not row-major.
// A group transposes squares through local memory, so that it reads and writes in memory order.
KERNEL copy(global scalar* source_buffer, global const long* source_table, long8 source_view,
            global scalar* target_buffer, global const long* target_table, long8 target_view,
            long rows, long cols, long lowest, long highest) {
  const matrix source = open_source(source_buffer, source_table, source_view);
  const matrix target = open_target(target_buffer, target_table, target_view);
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
