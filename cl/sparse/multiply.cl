// y = alpha A x + beta y. A CPU task takes a stretch of rows. On a GPU a team of work-items shares
// each row, so that together the group reads consecutive entries.
KERNEL multiply(CSR_ROWS, ARRAY(const csr_index, columns), ARRAY(const scalar, values), long team,
                scalar alpha, MATRIX(x), scalar beta, MATRIX(y)) {
  OPEN_ARRAY(const csr_index, offsets);
  OPEN_ARRAY(const csr_index, columns);
  OPEN_ARRAY(const scalar, values);
  OPEN_VECTOR(x, VECTORS_LAYOUT);
  OPEN_VECTOR(y, VECTORS_LAYOUT);
  local scalar room[GROUP];

  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (rows * TEAM + GROUP - 1) / GROUP * GROUP) {
    const long i = TEAM_OF(at);
    scalar sum = ZERO;
    if (i < rows) {
      READ_AHEAD(values + ROW_START(i));
      READ_AHEAD(columns + ROW_START(i));
      for (long e = ROW_START(i) + MEMBER, end = ROW_START(i + 1); e < end; e += TEAM)
        sum = plus_product(sum, values[e], x[((long)columns[e] - base) * x_stride]);
    }
    sum = times(alpha, team_sum(sum, TEAM, room));
    if (i < rows && MEMBER == 0)
      y[i * y_stride] = is_zero(beta) ? sum : plus_product(sum, beta, y[i * y_stride]);
  }
}
