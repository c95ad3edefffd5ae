// A task takes a stretch of rows.
KERNEL spmv(global const csr_index* offsets, long first_offset, long rows, long base,
            global const csr_index* columns, long first_column,
            global const scalar* values, long first_value,
            global const scalar* x, long x_offset, long x_increment,
            long block, global const scalar* sums, long team_wanted, scalar alpha,
            scalar beta,
            global scalar* y, long y_offset, long y_increment) {
  const csr_rows csr = {offsets + first_offset, rows, base};
  const terms t = {columns + first_column, values + first_value,
                   x + x_offset - base * increment(x_increment), increment(x_increment)};
  const long first = first_row_of_task(GROUP_X, csr), last = first_row_of_task(GROUP_X + 1, csr);
  y += y_offset;
  for (long i = first; i < last; ++i)
    store_result(y + i * increment(y_increment), alpha, row_sum(csr, t, i, block, sums, 1), beta);
}
