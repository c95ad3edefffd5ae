// A task makes all the swaps in its own columns.
KERNEL laswp(global scalar* a_buffer, global const long* a_table, long8 a_view,
             long cols,
             global const int* targets, long targets_offset, long targets_stride,
             long count, long base, long rows, long undo) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  const swap_list list = {targets + targets_offset + GROUP_Z * targets_stride, count, base, rows,
                          undo};
  swap_in_columns(a, list, cols * GROUP_X / GROUPS, cols * (GROUP_X + 1) / GROUPS);
}
