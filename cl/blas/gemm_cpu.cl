// C = beta C + alpha A B in a band of C, with B already packed. A task owns a block of C. For each
// DEPTH columns of A it packs its rows into local memory, which stays in L2 while B's panels pass
// through L1.
KERNEL gemm(global scalar* a_buffer, global const long* a_table, long8 a_view,
            global const scalar* packed, long packed_offset, long packed_stride,
            global scalar* c_buffer, global const long* c_table, long8 c_view,
            long m, long n, long k, long lowest, long highest, scalar alpha, scalar beta,
            long task_rows, long task_cols) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  packed += packed_offset + GROUP_Z * packed_stride;
  const matrix c = open_c(c_buffer, c_table, c_view);
  local lanes strips[BLOCK_ROWS / LANES * DEPTH];
  // Blocks are taken from both ends alternately, so any run of tasks has a fair share of a
  // triangle.
  const long top = (GROUP_X % 2 == 0 ? GROUP_X / 2 : GROUPS - 1 - GROUP_X / 2) * task_rows;
  const long rows = lesser(m - top, task_rows);
  const long left = greater(GROUP_Y * task_cols, (top + lowest) / TILE_COLS * TILE_COLS);
  const long right = lesser(lesser((GROUP_Y + 1) * task_cols, n), top + rows + highest);

  for (long start = 0; start < k && left < right; start += DEPTH) {
    const long depth = lesser(k - start, DEPTH);
    load_strips(from(a, top, start), rows, depth, depth, strips);
    for (long j = left; j < right; j += TILE_COLS) {
      global const scalar* panel = packed + j * k + start * TILE_COLS;
      for (long i = 0; i < rows; i += TILE_ROWS) {
        const long diagonal = j - top - i;
        if (diagonal + TILE_COLS <= lowest || diagonal - TILE_ROWS >= highest) continue;
        const matrix corner = from(c, top + i, j);
        lanes tile[TILE_COLS][VECTORS];
        // A shallow product would not hide the wait for its own tile.
        const bool last = i + 2 * TILE_ROWS >= rows;
        begin_tile(last ? from(c, top + i + 2 * TILE_ROWS - rows, j + TILE_COLS)
                        : from(corner, 2 * TILE_ROWS, 0),
                   tile);
        subtract_products(tile, strips + i / LANES * depth, panel, depth);
        finish_tile(corner, rows - i, right - j, lowest - diagonal, highest - diagonal, alpha,
                    start == 0 ? beta : ONE, tile);
      }
    }
  }
}
