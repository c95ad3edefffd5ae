// One group searches rows first to last of the vector x.
KERNEL iamax(global scalar* x_buffer, global const long* x_table, long8 x_view,
             long first, long last,
             global int* pivot, long pivot_offset, long pivot_stride) {
  const matrix x = open_x(x_buffer, x_table, x_view);
  pivot += pivot_offset + GROUP_Z * pivot_stride;
  local candidates scratch;
  const int row = pivot_row(x, first, last, &scratch);
  if (ITEM == 0) *pivot = row;
}
