// y = alpha A x + beta y for a matrix of blocks. A team takes a scalar row and shares out its
// blocks, so neighbouring teams read the same stretch of values together.
KERNEL bsrmv(PLAIN(a), long block_rows, long row_major, long team_wanted, scalar alpha,
             global const scalar* x, long x_offset, long x_increment, scalar beta,
             global scalar* y, long y_offset, long y_increment) {
  OPEN(a);
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted), down = row_major ? BLOCK : 1;
  const int across = row_major ? 1 : BLOCK;
  const long rows = block_rows * BLOCK;
  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (rows * team + GROUP - 1) / GROUP * GROUP) {
    const long i = team_of(at, team);
    scalar sum = ZERO;
    if (i < rows) {
      global const scalar* values = a.values + (uint)i % BLOCK * down;
      FOR_SHARE(e, a, (uint)i / BLOCK, team) UNROLLED(c, BLOCK)
        sum = plus_product(sum, values[e * BLOCK * BLOCK + c * across],
                           x[x_offset + (a.columns[e] * (long)BLOCK + c) * x_increment]);
    }
    sum = times(alpha, team_sum(sum, team, scratch));
    if (i < rows && place_in(team) == 0) {
      global scalar* to = y + y_offset + i * y_increment;
      *to = is_zero(beta) ? sum : plus_product(sum, beta, *to);
    }
  }
}
