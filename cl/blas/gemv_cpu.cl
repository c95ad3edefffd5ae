// Y = beta Y + alpha A X for a few columns, one for each GROUP_Y. A task owns up to BLOCK_ROWS
// rows.
KERNEL gemv(global scalar* a_buffer, global const long* a_table, long8 a_view,
            global scalar* x_buffer, global const long* x_table, long8 x_view,
            global scalar* y_buffer, global const long* y_table, long8 y_view,
            long m, long k, scalar alpha, scalar beta, long task_rows) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  const matrix x = open_any(x_buffer, x_table, x_view);
  const matrix y = open_any(y_buffer, y_table, y_view);
  local lanes cached[BLOCK_ROWS / LANES];
  const long top = GROUP_X * task_rows;
  const long rows = lesser(m - top, task_rows);
  for (long i = top; i < top + rows && !is_one(beta); ++i)
    *address(y, i, GROUP_Y) = scaled(beta, address(y, i, GROUP_Y));
  subtract_product(from(a, top, 0), from(x, 0, GROUP_Y), -alpha, from(y, top, GROUP_Y), rows, k,
                   cached);
}
