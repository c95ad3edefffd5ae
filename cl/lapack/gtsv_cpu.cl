// Elimination with partial pivoting, for LANES systems at a time, one in each lane. The rows pass
// through local memory in blocks. On the way down, only the row that is carried into each block is
// kept, in `carried`; on the way up, the block is eliminated again.

// Row i's entries in columns i and i + 1, and its right-hand side.
typedef struct {
  lanes first, second, right;
} carried_row;

// Elements `top` to `top + count` of one of each system's columns. Those from `size` on are `pad`.
INLINE void load_block(matrix systems[LANES][COLUMNS_OF_SYSTEM], int which, long top, long count,
                       long size, scalar pad, local lanes* out) {
  const matrix like = systems[0][which];
  const long real_count = lesser(count, size - top);
  long e = 0;
  for (; like.row_stride == 1 && e + LANES <= real_count; e += LANES) {
    lanes square[LANES];
    UNROLLED(lane, LANES) square[lane] = load_adjacent(systems[lane][which].data + top + e);
    transpose_square(square);
    UNROLLED(k, LANES) out[e + k] = like.conjugated ? lanes_conjugate(square[k]) : square[k];
  }
  for (; e < real_count; ++e) {
    scalar each[LANES];
    UNROLLED(lane, LANES) each[lane] = get(systems[lane][which], top + e, 0);
    out[e] = load_private(each);
  }
  for (; e < count; ++e) out[e] = spread(pad);
}

// Lanes past the batch's end repeat its last system, and so store the same values again.
INLINE void store_block(matrix systems[LANES][COLUMNS_OF_SYSTEM], long top, long count,
                        local const lanes* in) {
  const matrix like = systems[0][RIGHT];
  long e = 0;
  for (; like.row_stride == 1 && e + LANES <= count; e += LANES) {
    lanes square[LANES];
    UNROLLED(k, LANES) square[k] = like.conjugated ? lanes_conjugate(in[e + k]) : in[e + k];
    transpose_square(square);
    UNROLLED(lane, LANES) store_adjacent(systems[lane][RIGHT].data + top + e, square[lane]);
  }
  for (; e < count; ++e) {
    scalar each[LANES];
    const lanes value = in[e];
    store_private(each, value);
    UNROLLED(lane, LANES) put(systems[lane][RIGHT], top + e, 0, each[lane]);
  }
}

// Each step sets the carried row against the next, whose entries the block holds, and leaves the
// pivot's row in their place: its three entries, and its right-hand side.
INLINE carried_row eliminate_block(carried_row from_above, local lanes (*block)[BLOCK], long count,
                                   matrix next[LANES][COLUMNS_OF_SYSTEM]) {
  carried_row row = from_above;
  for (long e = 0; e < count; ++e) {
    if (e % (64 / sizeof(scalar)) == 0)
      UNROLLED(lane, LANES)
        UNROLLED(which, COLUMNS_OF_SYSTEM) PREFETCH(address(next[lane][which], e, 0));
    const lanes lower = block[LOWER][e], diagonal = block[DIAGONAL][e];
    const lanes upper = block[UPPER][e], right = block[RIGHT][e];
    const reals swap = lanes_magnitude(lower) > lanes_magnitude(row.first) ? (reals)1 : (reals)0;
    const lanes pivot = block[LOWER][e] = lanes_where_equal(swap, 1, lower, row.first);
    const lanes second = block[DIAGONAL][e] = lanes_where_equal(swap, 1, diagonal, row.second);
    const lanes third = block[UPPER][e] = lanes_where_equal(swap, 1, upper, spread(ZERO));
    const lanes kept = block[RIGHT][e] = lanes_where_equal(swap, 1, right, row.right);
    const lanes multiplier = lanes_divide(lanes_where_equal(swap, 1, row.first, lower), pivot);
    row.first =
        lanes_minus_product(lanes_where_equal(swap, 1, row.second, diagonal), multiplier, second);
    row.second =
        lanes_minus_product(lanes_where_equal(swap, 1, spread(ZERO), upper), multiplier, third);
    row.right = lanes_minus_product(lanes_where_equal(swap, 1, row.right, right), multiplier, kept);
  }
  return row;
}

INLINE void note_pivots(local const lanes* pivots, long top, long count, global uint* codes,
                        long first, long systems, long cols) {
  // Each term is zero for a good pivot and NaN for a bad one, so one test clears the usual case.
  reals sum = 0;
  for (long e = 0; e < count; ++e) {
    const reals size = lanes_magnitude(pivots[e]);
    sum += size > 0 ? size * 0 : (reals)NAN;
  }
  if (all_at_most(sum, 0)) return;
  for (long e = 0; e < count; ++e) {
    scalar each[LANES];
    const lanes value = pivots[e];
    store_private(each, value);
    for (long lane = 0; lane < lesser(systems - first, LANES); ++lane)
      note_pivot(codes + (first + lane) / cols, top + e, each[lane], false);
  }
}

KERNEL gtsv(TRIDIAGONAL_PARAMETERS, long count, global uint* codes, global carried_row* carried) {
  local lanes block[COLUMNS_OF_SYSTEM][BLOCK];
  const long blocks = (n + BLOCK - 1) / BLOCK;
  carried += GROUP_X * blocks;
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    matrix these[LANES][COLUMNS_OF_SYSTEM], next[LANES][COLUMNS_OF_SYSTEM];
    for (int lane = 0; lane < LANES; ++lane) {
      OPEN_SYSTEM(these[lane], lesser(set * LANES + lane, count - 1));
      OPEN_SYSTEM(next[lane], lesser(set * LANES + LANES + lane, count - 1));
    }
    for (int which = DIAGONAL; which <= RIGHT; ++which)
      load_block(these, which, 0, 1, n - (which == UPPER), ZERO, block[which]);
    const carried_row top_row = {block[DIAGONAL][0], block[UPPER][0], block[RIGHT][0]};
    carried[0] = top_row;

    lanes nearer = spread(ZERO), further = spread(ZERO), overwritten = spread(ZERO);
    for (long pass = 0; pass < 2 * blocks - 1; ++pass) {
      const long number = pass < blocks ? pass : 2 * blocks - 2 - pass;
      const long top = number * BLOCK, rows = lesser(n - top, BLOCK);
      for (int which = LOWER; which <= RIGHT; ++which)
        load_block(these, which, top + (which != LOWER), rows,
                   n - (which == LOWER || which == UPPER), ZERO, block[which]);
      // The block's last right-hand side has by now been overwritten.
      if (pass >= blocks) block[RIGHT][rows - 1] = overwritten;
      const carried_row below = eliminate_block(carried[number], block, rows, next);
      if (pass < blocks) note_pivots(block[LOWER], top, rows, codes, set * LANES, count, cols);
      if (pass + 1 < blocks) {
        carried[number + 1] = below;
        continue;
      }
      for (long e = rows - 1; e >= 0; --e) {
        const lanes known = lanes_minus_product(block[RIGHT][e], block[UPPER][e], further);
        further = nearer;
        nearer = block[RIGHT][e] =
            lanes_divide(lanes_minus_product(known, block[DIAGONAL][e], further), block[LOWER][e]);
      }
      load_block(these, RIGHT, top, 1, n, ZERO, block[LOWER]);
      overwritten = block[LOWER][0];
      store_block(these, top, rows, block[RIGHT]);
    }
  }
}
