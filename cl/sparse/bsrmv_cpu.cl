// y = alpha A x + beta y for a matrix of blocks. A task takes a stretch of block rows.

INLINE void add_block_row(scalar* sums, plain a, long i, global const scalar* x, long x_increment,
                          const bool row_major) {
  FOR_ROW(e, a, i) {
    global const scalar* block = a.values + e * BLOCK * BLOCK;
    global const scalar* part = x + a.columns[e] * (long)BLOCK * x_increment;
    UNROLLED(line, (BLOCK * BLOCK * (int)sizeof(scalar) + 63) / 64)
      READ_AHEAD((size_t)block + 64 * line);
    // A block's sums start afresh, so that blocks do not wait for each other.
    scalar own[BLOCK];
    UNROLLED(r, BLOCK) own[r] = ZERO;
    UNROLLED(c, BLOCK) UNROLLED(r, BLOCK)
      own[r] = plus_product(own[r], block[row_major ? r * BLOCK + c : r + c * BLOCK],
                            part[c * x_increment]);
    UNROLLED(r, BLOCK) sums[r] += own[r];
  }
}

KERNEL bsrmv(PLAIN(a), long block_rows, long row_major, long team_wanted, scalar alpha,
             global const scalar* x, long x_offset, long x_increment, scalar beta,
             global scalar* y, long y_offset, long y_increment) {
  OPEN(a);
  FOR_EACH(i, block_rows) {
    scalar sums[BLOCK];
    UNROLLED(r, BLOCK) sums[r] = ZERO;
    if (row_major) {
      add_block_row(sums, a, i, x + x_offset, x_increment, true);
    } else {
      add_block_row(sums, a, i, x + x_offset, x_increment, false);
    }
    UNROLLED(r, BLOCK) {
      global scalar* to = y + y_offset + (i * BLOCK + r) * y_increment;
      *to = is_zero(beta) ? times(alpha, sums[r]) : plus_product(times(alpha, sums[r]), beta, *to);
    }
  }
}
