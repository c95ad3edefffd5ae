// A task takes a stretch of the batch, LANES members at a time, one in each vector lane. So the
// arithmetic is that of one system, and only row swaps treat the lanes apart.

INLINE interleaved flipped(interleaved a) {
  const interleaved result = {a.data, a.across, a.down};
  return result;
}

// y(i, j) -= the sum over first <= k < last of a(i, k) x(k, j), for `count` rows from i.
// `conjugated` applies to x.
INLINE void subtract_rows(interleaved y, interleaved a, interleaved x, int i, const int count,
                          int j, int first, int last, const bool conjugated) {
  lanes sum[4];
  UNROLLED(r, count) sum[r] = *entry(y, i + r, j);
  UNROLL_IF_EXACT
  for (int k = first; k < last; ++k) {
    const lanes factor = conjugated ? lanes_conjugate(*entry(x, k, j)) : *entry(x, k, j);
    UNROLLED(r, count) sum[r] = lanes_minus_product(sum[r], *entry(a, i + r, k), factor);
  }
  UNROLLED(r, count) *entry(y, i + r, j) = sum[r];
}

// The same for rows `top` to `bottom`, four at a time so that their sums overlap.
INLINE void subtract_column(interleaved y, interleaved a, interleaved x, int top, int bottom, int j,
                            int first, int last, const bool conjugated) {
  for (; top + 4 <= bottom; top += 4) subtract_rows(y, a, x, top, 4, j, first, last, conjugated);
  for (; top < bottom; ++top) subtract_rows(y, a, x, top, 1, j, first, last, conjugated);
}

INLINE void swap_in_lane(interleaved a, int cols, int lane, int row, int other_row) {
  local real* p = (local real*)entry(a, row, 0) + lane;
  local real* q = (local real*)entry(a, other_row, 0) + lane;
  const int jump = a.across * LANES * PARTS;
#pragma unroll 4
  for (int j = 0; j < cols; ++j, p += jump, q += jump) {
    UNROLLED(part, PARTS) {
      const real held = p[part * LANES];
      p[part * LANES] = q[part * LANES];
      q[part * LANES] = held;
    }
  }
}

// Swaps row k, in each lane, with that lane's row of `targets`, which is one of `first` to n.
INLINE void swap_with(interleaved a, int n, int cols, int k, int first, const int targets[LANES]) {
  if (ORDER > 2 * LANES) {
    for (int lane = 0; lane < LANES; ++lane) swap_in_lane(a, cols, lane, k, targets[lane]);
    return;
  }
  // With few rows, it is cheaper to offer every row to all lanes at once.
  real each[LANES];
  UNROLLED(lane, LANES) each[lane] = targets[lane];
  const reals wanted = *(unaligned_reals*)each;
  for (int j = 0; j < cols; ++j) {
    const lanes held = *entry(a, k, j);
    lanes taken = held;
    UNROLLED(i, ORDER) {
      if (i < first || i >= n) continue;
      const lanes offered = *entry(a, i, j);
      *entry(a, i, j) = lanes_where_equal(wanted, i, held, offered);
      taken = lanes_where_equal(wanted, i, offered, taken);
    }
    *entry(a, k, j) = taken;
  }
}

// Each lane's pivot row in column j, by the rules of pivot_search.cl.
INLINE reals pivot_rows(interleaved a, int j, int n) {
  reals best = -1, row = j;
  for (int i = j; i < n; ++i) {
    reals size = lanes_magnitude(*entry(a, i, j));
    size = size == size ? size : (reals)INFINITY;
    row = size > best ? (reals)i : row;
    best = size > best ? size : best;
  }
  return row;
}

INLINE void note_pivots(interleaved a, int n, global uint* codes, long count, const bool positive) {
  // Each term is zero for a good pivot and NaN for a bad one, so one test clears the usual case.
  reals sum = 0;
  for (int k = 0; k < n; ++k) {
    const reals size =
        positive ? lanes_real_part(*entry(a, k, k)) : lanes_magnitude(*entry(a, k, k));
    sum += size > 0 ? size * 0 : (reals)NAN;
  }
  if (all_at_most(sum, 0)) return;
  for (int k = 0; k < n; ++k) {
    scalar each[LANES];
    const lanes pivots = *entry(a, k, k);
    store_private(each, pivots);
    for (int lane = 0; lane < lesser(count, LANES); ++lane)
      note_pivot(codes + lane, k, each[lane], positive);
  }
}

// Step j in Crout's order, as in getrf.cl. `targets` gets the row that each lane swaps with row j.
INLINE void factor_column(interleaved lu, int n, int j, int targets[LANES]) {
  subtract_column(lu, lu, lu, j, n, j, 0, j, false);
  real rows[LANES];
  *(unaligned_reals*)rows = pivot_rows(lu, j, n);
  UNROLLED(lane, LANES) targets[lane] = (int)rows[lane];
  swap_with(lu, n, n, j, j + 1, targets);
  subtract_column(flipped(lu), flipped(lu), flipped(lu), j + 1, n, j, 0, j, false);
  // Below a zero pivot there are only zeros, which any other divisor leaves alone.
  const lanes pivot = *entry(lu, j, j);
  const reals if_zero = lanes_magnitude(pivot) == 0 ? (reals)1 : (reals)0;
  const lanes divisor = lanes_plus(pivot, lanes_from_real(if_zero));
  for (int i = j + 1; i < n; ++i) *entry(lu, i, j) = lanes_divide(*entry(lu, i, j), divisor);
}

KERNEL small_getrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long order, long count,
                   global int* swaps, long swaps_offset, long swaps_stride,
                   global uint* codes) {
  const int n = order_of(order);
  local lanes storage[ORDER * (ORDER + 1)];
  const interleaved lu = interleaved_in(storage, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = members_of(a_buffer, a_table, a_view, first, n, n);
    const members next = members_of(a_buffer, a_table, a_view, first + LANES, n, n);
    global int* lists[LANES];
    UNROLLED(lane, LANES)
      lists[lane] = swaps + swaps_offset + lesser(first + lane, count - 1) * swaps_stride;
    load_members(&these, storage);
    UNROLL_IF_EXACT
    for (int j = 0; j < n; ++j) {
      read_ahead(&next, j, n);
      int targets[LANES];
      factor_column(lu, n, j, targets);
      UNROLLED(lane, LANES) lists[lane][j] = targets[lane];
    }
    store_members(&these, storage);
    note_pivots(lu, n, codes + first, count - first, false);
  }
}

// Bad pivots are treated as by root_of().
KERNEL small_potrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long order, long count, global uint* codes) {
  const int n = order_of(order);
  local lanes storage[ORDER * (ORDER + 1)];
  const interleaved l = interleaved_in(storage, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = members_of(a_buffer, a_table, a_view, first, n, n);
    const members next = members_of(a_buffer, a_table, a_view, first + LANES, n, n);
    load_members(&these, storage);
    UNROLL_IF_EXACT
    for (int j = 0; j < n; ++j) {
      read_ahead(&next, j, n);
      subtract_column(l, l, flipped(l), j, n, j, 0, j, true);
      const reals pivot = lanes_real_part(*entry(l, j, j));
      const lanes root = *entry(l, j, j) = lanes_from_real(pivot > 0 ? sqrt(pivot) : pivot);
      for (int i = j + 1; i < n; ++i) *entry(l, i, j) = lanes_divide(*entry(l, i, j), root);
    }
    store_lower(&these, a_view, l, n);
    note_pivots(l, n, codes + first, count - first, true);
  }
}

// Finds row i of X from rows `first` to `last`.
INLINE void solve_row(interleaved a, interleaved x, int cols, int i, int first, int last,
                      bool unit) {
  subtract_column(flipped(x), flipped(x), flipped(a), 0, cols, i, first, last, false);
  const lanes pivot = *entry(a, i, i);
  for (int j = 0; j < cols && !unit; ++j) *entry(x, i, j) = lanes_divide(*entry(x, i, j), pivot);
}

INLINE void permute(interleaved x, int n, int cols, global const int* swaps, long swaps_stride,
                    long first, long count, bool undo) {
  global const int* lists[LANES];
  UNROLLED(lane, LANES) lists[lane] = swaps + lesser(first + lane, count - 1) * swaps_stride;
  for (int nth = 0; nth < n; ++nth) {
    const int k = undo ? n - 1 - nth : nth;
    int targets[LANES];
    UNROLLED(lane, LANES) targets[lane] = swap_target(lists[lane], k, n);
    swap_with(x, n, cols, k, 0, targets);
  }
}

// The sweeps of `steps`, which fetch the next members on their way.
INLINE void sweep(interleaved t, interleaved x, int n, int cols, long steps, const members* next,
                  const members* next_b) {
  UNROLL_IF_EXACT
  for (int i = 0; i < n; ++i) {
    read_ahead(next, i, n);
    if (i < next_b->lines) read_ahead(next_b, i, next_b->lines == cols ? n : cols);
    if (steps & SOLVE_LOWER) solve_row(t, x, cols, i, 0, i, steps & UNIT_LOWER);
  }
  UNROLL_IF_EXACT
  for (int i = n - 1; i >= 0; --i)
    if (steps & SOLVE_UPPER) solve_row(t, x, cols, i, i + 1, n, steps & UNIT_UPPER);
}

INLINE void solve_members(interleaved t, interleaved x, int n, int cols, long steps,
                          const members* next, const members* next_b) {
  if (ORDER <= 8 && cols == 1) {
    // With these constants, the unknowns stay in registers.
    const interleaved column = {x.data, 1, 0};
    sweep(t, column, n, 1, steps, next, next_b);
  } else {
    sweep(t, x, n, cols, steps, next, next_b);
  }
}

KERNEL small_getrs(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long order, long count,
                   global const int* swaps, long swaps_offset, long swaps_stride,
                   long steps,
                   global scalar* b_buffer, global const long* b_table, long8 b_view,
                   long width) {
  const int n = order_of(order);
  local lanes storage[ORDER * (ORDER + 1)], x_storage[(ORDER + 1) * (COLUMNS + 1)];
  const interleaved t = interleaved_in(storage, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = members_of(a_buffer, a_table, a_view, first, n, n);
    const members next = members_of(a_buffer, a_table, a_view, first + LANES, n, n);
    load_members(&these, storage);
    for (long col = 0; col < width; col += COLUMNS) {
      const int cols = (int)lesser(width - col, COLUMNS);
      global scalar* const columns = b_buffer + col * b_view.s2;
      const members these_b = members_of(columns, b_table, b_view, first, n, cols);
      const members next_b = members_of(columns, b_table, b_view, first + LANES, n, cols);
      const interleaved x = interleaved_in(x_storage, b_view, n, cols);
      load_members(&these_b, x_storage);
      if (steps & SWAP_FIRST)
        permute(x, n, cols, swaps + swaps_offset, swaps_stride, first, count, false);
      solve_members(t, x, n, cols, steps, &next, &next_b);
      if (steps & UNSWAP_LAST)
        permute(x, n, cols, swaps + swaps_offset, swaps_stride, first, count, true);
      store_members(&these_b, x_storage);
    }
  }
}

// Both in one, with the factors and the swaps never stored.
KERNEL small_gesv(global scalar* a_buffer, global const long* a_table, long8 a_view,
                  long order, long count, global uint* codes,
                  global scalar* b_buffer, global const long* b_table, long8 b_view,
                  long width) {
  const int n = order_of(order);
  local lanes storage[ORDER * (ORDER + 1)], x_storage[(ORDER + 1) * (COLUMNS + 1)];
  const interleaved lu = interleaved_in(storage, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = members_of(a_buffer, a_table, a_view, first, n, n);
    const members next = members_of(a_buffer, a_table, a_view, first + LANES, n, n);
    int targets[ORDER][LANES];
    load_members(&these, storage);
    UNROLL_IF_EXACT
    for (int j = 0; j < n; ++j) {
      read_ahead(&next, j, n);
      factor_column(lu, n, j, targets[j]);
    }
    note_pivots(lu, n, codes + first, count - first, false);
    for (long col = 0; col < width; col += COLUMNS) {
      const int cols = (int)lesser(width - col, COLUMNS);
      global scalar* const columns = b_buffer + col * b_view.s2;
      const members these_b = members_of(columns, b_table, b_view, first, n, cols);
      const members next_b = members_of(columns, b_table, b_view, first + LANES, n, cols);
      const interleaved x = interleaved_in(x_storage, b_view, n, cols);
      load_members(&these_b, x_storage);
      for (int j = 0; j < n; ++j) swap_with(x, n, cols, j, j + 1, targets[j]);
      solve_members(lu, x, n, cols, SOLVE_LOWER | UNIT_LOWER | SOLVE_UPPER, &next, &next_b);
      store_members(&these_b, x_storage);
    }
  }
}
