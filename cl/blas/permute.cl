// Row i of Y is scales[i] times row order[i] of X, where -1 - k stands for the conjugate of row k.
// A null `order` or `scales` changes nothing. The groups of one GROUP_Y share the rows of every so
// many columns.
KERNEL permute(global scalar* x_buffer, global const long* x_table, long8 x_view,
               global scalar* y_buffer, global const long* y_table, long8 y_view,
               long rows, long cols, global const int* order, global const real* scales) {
  const matrix x = open_any(x_buffer, x_table, x_view);
  const matrix y = open_any(y_buffer, y_table, y_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    FOR_EACH(i, rows) {
      const long from = order ? order[i] : i;
      const scalar value = get(x, from < 0 ? -1 - from : from, j);
      put(y, i, j, (from < 0 ? conjugate(value) : value) * (scales ? scales[i] : 1));
    }
  }
}
