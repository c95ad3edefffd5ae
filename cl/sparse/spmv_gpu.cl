// A team of work-items shares each row, so that together the group reads consecutive entries.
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
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted);
  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (rows * team + GROUP - 1) / GROUP * GROUP) {
    const long i = team_of(at, team);
    const scalar part = i < rows ? row_sum(csr, t, i, block, sums, team) : ZERO;
    const scalar sum = team_sum(part, team, scratch);
    if (i < rows && place_in(team) == 0)
      store_result(y + y_offset + i * increment(y_increment), alpha, sum, beta);
  }
}
