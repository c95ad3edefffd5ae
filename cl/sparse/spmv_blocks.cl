// Sums each block of entries that lies within one row. A group takes a block.
KERNEL sum_blocks(global const csr_index* offsets, long first_offset, long rows, long base,
                  global const csr_index* columns, long first_column,
                  global const scalar* values, long first_value,
                  global const scalar* x, long x_offset, long x_increment,
                  long block, global scalar* sums) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const terms t = {columns + first_column, values + first_value,
                   x + x_offset - base * increment(x_increment), increment(x_increment)};
  local scalar scratch[GROUP];
  const long first = GROUP_X * block;
  const bool in_one_row = first + block <= row_start(csr, row_of(first, csr) + 1);
  const scalar part =
      plus_entries(ZERO, t, first, in_one_row ? first + block : first, GROUP);
  const scalar sum = group_sum(part, false, scratch);
  if (ITEM == 0) sums[GROUP_X] = sum;
}
