// Solves L X = B in place for a triangle of at most GROUP rows. A group takes COLUMNS right-hand
// sides. A work-item reads a few neighbours in a row and neighbouring work-items a column, so
// either layout uses all that is fetched.
MANY_REGISTERS KERNEL trsm(global scalar* l_buffer, global const long* l_table, long8 l_view,
                           long n, long unit,
                           global scalar* b_buffer, global const long* b_table, long8 b_view,
                           long count) {
  const matrix b = from(open_any(b_buffer, b_table, b_view), 0, GROUP_X * COLUMNS);
  const long width = ITEM < n ? count - GROUP_X * COLUMNS : 0;
  local substitution_memory shared;
  scalar x[COLUMNS];
  UNROLLED(c, COLUMNS) x[c] = c < width ? get(b, ITEM, c) : ZERO;
  substitute(open_any(l_buffer, l_table, l_view), (int)n, (int)n, unit, ITEM, x, &shared);
  UNROLLED(c, COLUMNS) {
    if (c < width) put(b, ITEM, c, x[c]);
  }
}
