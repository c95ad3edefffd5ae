// Copies a matrix, or writes out one triangle of it, where neither side is row-major.
// The launch shares the elements, counted column after column.
KERNEL copy(global scalar* source_buffer, global const long* source_table, long8 source_view,
            global scalar* target_buffer, global const long* target_table, long8 target_view,
            long rows, long cols, long lowest, long highest) {
  const matrix source = open_source(source_buffer, source_table, source_view);
  const matrix target = open_target(target_buffer, target_table, target_view);
  if (CPU_SHAPE) {
    const long first = rows * cols * GROUP_X / GROUPS;
    const long last = rows * cols * (GROUP_X + 1) / GROUPS;
    for (long j = first / rows; j * rows < last; ++j)
      for (long i = greater(first - j * rows, 0); i < lesser(last - j * rows, rows); ++i)
        put(target, i, j, banded(source, i, j, lowest, highest));
  } else {
    FOR_EACH(at, rows * cols) {
      const long j = at / rows;
      const long i = at - j * rows;
      put(target, i, j, banded(source, i, j, lowest, highest));
    }
  }
}
