// Y = alpha X + beta Y. A matrix whose coefficient is zero is not read. The groups of one GROUP_Y
// share the rows of every so many columns.
KERNEL geadd(global scalar* x_buffer, global const long* x_table, long8 x_view,
             global scalar* y_buffer, global const long* y_table, long8 y_view,
             long rows, long cols, scalar alpha, scalar beta) {
  const matrix x = open_any(x_buffer, x_table, x_view);
  const matrix y = open_any(y_buffer, y_table, y_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    FOR_EACH(i, rows) {
      const scalar first = is_zero(alpha) ? ZERO : times(alpha, get(x, i, j));
      put(y, i, j, is_zero(beta) ? first : plus_product(first, beta, get(y, i, j)));
    }
  }
}

// Y = beta Y + alpha times the sum of X's members. The launch shares the elements.
KERNEL add_members(global scalar* x_buffer, global const long* x_table, long8 x_view,
                   global scalar* y_buffer, global const long* y_table, long8 y_view,
                   long rows, long cols, long count, scalar alpha, scalar beta) {
  const matrix y = open_any(y_buffer, y_table, y_view);
  FOR_EACH(at, rows * cols) {
    const long j = at / rows, i = at - j * rows;
    scalar sum = ZERO;
    for (long k = 0; k < count; ++k)
      sum += get(member_of(x_buffer, x_table, x_view, k, GENERAL), i, j);
    put(y, i, j, plus_product(is_zero(beta) ? ZERO : times(beta, get(y, i, j)), alpha, sum));
  }
}
