// A group takes `height` rows of one member of A through all its columns.

#if CPU_SHAPE

// The rows are independent, so the inner loop runs in vector lanes.
INLINE void dense_rows(matrix a, long stride, const operands* o, long first, int count, long cols) {
  scalar high[TALLEST], low[TALLEST];
  real size[TALLEST];
  for (int i = 0; i < count; ++i) high[i] = low[i] = ZERO, size[i] = 0;
  for (long j = 0; j < cols; ++j) {
    const scalar unknown = get(o->x, j, 0);
    global const scalar* column = address(a, first, j);
    for (int i = 0; i < count; ++i) {
      const scalar entry = a.conjugated ? conjugate(column[i * stride]) : column[i * stride];
      const pair sum = minus_exact_product(pair_of(high[i], low[i]), entry, unknown);
      high[i] = sum.high;
      low[i] = sum.low;
      size[i] += magnitude(entry) * magnitude(unknown);
    }
  }
  for (int i = 0; i < count; ++i) store_row(o, first + i, pair_of(high[i], low[i]), size[i]);
}

#endif

KERNEL dense_residual(global scalar* a_buffer, global const long* a_table, long8 a_view, long rows,
                      long cols, RESIDUAL_PARAMETERS, long height, long by_rows) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  OPEN_OPERANDS(o, GROUP_Y);
  const long first = GROUP_X * height;
#if CPU_SHAPE
  const int count = (int)lesser(height, rows - first);
  if (a.row_stride == 1) {
    dense_rows(a, 1, &o, first, count, cols);
  } else {
    dense_rows(a, a.row_stride, &o, first, count, cols);
  }
#else
  // Neighbouring work-items read neighbouring entries, in either layout.
  local pair sums[GROUP];
  local real sizes[GROUP];
  const int tall = (int)height, team = GROUP / tall;
  const int own = by_rows ? ITEM / team : ITEM % tall, place = by_rows ? ITEM % team : ITEM / tall;
  const long i = first + own;
  pair sum = pair_of(ZERO, ZERO);
  real size = 0;
  for (long j = place; i < rows && j < cols; j += team) {
    const scalar entry = get(a, i, j), unknown = get(o.x, j, 0);
    sum = minus_exact_product(sum, entry, unknown);
    size += magnitude(entry) * magnitude(unknown);
  }
  store_shared_row(&o, i, i < rows, sum, size, team, by_rows ? own * team : own,
                   by_rows ? 1 : tall, sums, sizes);
#endif
}
