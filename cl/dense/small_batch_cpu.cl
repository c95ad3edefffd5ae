// A task takes a stretch of the batch, LANES members at a time, one in each vector lane. So the
// arithmetic is that of one system, and only row swaps treat the lanes apart.

// A program for exactly its bucket's order has every loop unrolled.
#if EXACT
#define N ORDER
#define UNROLL_IF_EXACT _Pragma("unroll")
#else
#define N ((int)order)
#define UNROLL_IF_EXACT _Pragma("unroll 1")
#endif

INLINE interleaved flipped(interleaved a) {
  const interleaved result = {a.data, a.across, a.down};
  return result;
}

// y(i, j) -= the sum over first <= k < last of a(i, k) x(k, j), for `count` rows from i.
// `conjugated` applies to x.
INLINE void subtract_rows(interleaved y, interleaved a, interleaved x, int i, const int count, int j,
                          int first, int last, const bool conjugated) {
  lanes sum[4];
  UNROLLED(r, count) sum[r] = AT(y, i + r, j);
  UNROLL_IF_EXACT for (int k = first; k < last; ++k) {
    const lanes factor = conjugated ? lanes_conjugate(AT(x, k, j)) : AT(x, k, j);
    UNROLLED(r, count) sum[r] = lanes_minus_product(sum[r], AT(a, i + r, k), factor);
  }
  UNROLLED(r, count) AT(y, i + r, j) = sum[r];
}

// The same for rows `top` to `bottom`, four at a time so that their sums overlap.
INLINE void subtract_column(interleaved y, interleaved a, interleaved x, int top, int bottom, int j,
                            int first, int last, const bool conjugated) {
  for (; top + 4 <= bottom; top += 4) subtract_rows(y, a, x, top, 4, j, first, last, conjugated);
  for (; top < bottom; ++top) subtract_rows(y, a, x, top, 1, j, first, last, conjugated);
}

INLINE void swap_in_lane(interleaved a, int cols, int lane, int row, int other_row) {
  local real* p = (local real*)&AT(a, row, 0) + lane;
  local real* q = (local real*)&AT(a, other_row, 0) + lane;
  const int jump = a.across * LANES * (1 + COMPLEX);
  _Pragma("unroll 4") for (int j = 0; j < cols; ++j, p += jump, q += jump) {
    UNROLLED(part, 1 + COMPLEX) {
      const real held = p[part * LANES];
      p[part * LANES] = q[part * LANES];
      q[part * LANES] = held;
    }
  }
}

// Swaps row k, in each lane, with that lane's row of `targets`, which is one of `first` to n.
INLINE void swap_with(interleaved a, int n, int cols, int k, int first, const int targets[LANES]) {
  if (ORDER > LANES) {
    for (int lane = 0; lane < LANES; ++lane) swap_in_lane(a, cols, lane, k, targets[lane]);
    return;
  }
  // With no more rows than lanes, it is cheaper to offer every row to all lanes at once.
  real each[LANES];
  UNROLLED(lane, LANES) each[lane] = targets[lane];
  const reals wanted = *(unaligned_reals*)each;
  for (int j = 0; j < cols; ++j) {
    const lanes held = AT(a, k, j);
    lanes taken = held;
    UNROLLED(i, ORDER) {
      if (i < first || i >= n) continue;
      const lanes offered = AT(a, i, j);
#define IF_WANTED(yes, no) (wanted == i ? (yes) : (no))
      AT(a, i, j) = BOTH2(IF_WANTED, held, offered);
      taken = BOTH2(IF_WANTED, offered, taken);
    }
    AT(a, k, j) = taken;
  }
}

// Each lane's pivot row in column j, by the rules of pivot_search.cl.
INLINE reals pivot_rows(interleaved a, int j, int n) {
  reals best = -1, row = j;
  for (int i = j; i < n; ++i) {
    reals size = lanes_magnitude(AT(a, i, j));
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
    const reals size = positive ? lanes_real_part(AT(a, k, k)) : lanes_magnitude(AT(a, k, k));
    sum += size > 0 ? size * 0 : (reals)NAN;
  }
  if (!ANY(sum != 0)) return;
  for (int k = 0; k < n; ++k) {
    scalar each[LANES];
    const lanes pivots = AT(a, k, k);
    ZIP((unaligned_reals*)each, pivots);
    for (int lane = 0; lane < lesser(count, LANES); ++lane)
      note_pivot(codes + lane, k, each[lane], positive);
  }
}

// Crout's order, as in lu_panel.cl.
KERNEL small_lu(MATRIX(a), long order, long count, ARRAY(int, swaps), global uint* codes) {
  const int n = N;
  local lanes room[ORDER * (ORDER + 1)];
  const interleaved lu = interleaved_in(room, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = MEMBERS(a, first, n, 0, n), next = MEMBERS(a, first + LANES, n, 0, n);
    global int* lists[LANES];
    UNROLLED(lane, LANES) lists[lane] = START_OF(swaps, first + lane);
    load_members(&these, room);
    UNROLL_IF_EXACT for (int j = 0; j < n; ++j) {
      read_ahead(&next, j, n);
      subtract_column(lu, lu, lu, j, n, j, 0, j, false);
      real rows[LANES];
      *(unaligned_reals*)rows = pivot_rows(lu, j, n);
      int targets[LANES];
      UNROLLED(lane, LANES) lists[lane][j] = targets[lane] = (int)rows[lane];
      swap_with(lu, n, n, j, j + 1, targets);
      subtract_column(flipped(lu), flipped(lu), flipped(lu), j + 1, n, j, 0, j, false);
      // Below a zero pivot there are only zeros, which any other divisor leaves alone.
      const lanes pivot = AT(lu, j, j);
      const reals if_zero = lanes_magnitude(pivot) == 0 ? (reals)1 : (reals)0;
      const lanes divisor = lanes_plus(pivot, lanes_from_real(if_zero));
      for (int i = j + 1; i < n; ++i) AT(lu, i, j) = lanes_over(AT(lu, i, j), divisor);
    }
    store_members(&these, room);
    note_pivots(lu, n, codes + first, count - first, false);
  }
}

// Bad pivots are treated as by root_of().
KERNEL small_cholesky(MATRIX(a), long order, long count, global uint* codes) {
  const int n = N;
  local lanes room[ORDER * (ORDER + 1)];
  const interleaved l = interleaved_in(room, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = MEMBERS(a, first, n, 0, n), next = MEMBERS(a, first + LANES, n, 0, n);
    load_members(&these, room);
    UNROLL_IF_EXACT for (int j = 0; j < n; ++j) {
      read_ahead(&next, j, n);
      subtract_column(l, l, flipped(l), j, n, j, 0, j, true);
      const reals pivot = lanes_real_part(AT(l, j, j));
      const lanes root = AT(l, j, j) = lanes_from_real(pivot > 0 ? sqrt(pivot) : pivot);
      for (int i = j + 1; i < n; ++i) AT(l, i, j) = lanes_over(AT(l, i, j), root);
    }
    store_lower(&these, a_view, l, n);
    note_pivots(l, n, codes + first, count - first, true);
  }
}

// Finds row i of X from rows `first` to `last`.
INLINE void solve_row(interleaved a, interleaved x, int cols, int i, int first, int last, bool unit) {
  subtract_column(flipped(x), flipped(x), flipped(a), 0, cols, i, first, last, false);
  const lanes pivot = AT(a, i, i);
  for (int j = 0; j < cols && !unit; ++j) AT(x, i, j) = lanes_over(AT(x, i, j), pivot);
}

INLINE void permute(interleaved x, int n, int cols, ARRAY(const int, swaps), long first, bool undo) {
  global const int* lists[LANES];
  UNROLLED(lane, LANES) lists[lane] = START_OF(swaps, first + lane);
  for (int turn = 0; turn < n; ++turn) {
    const int k = undo ? n - 1 - turn : turn;
    int targets[LANES];
    UNROLLED(lane, LANES) targets[lane] = swap_target(lists[lane], k, n);
    swap_with(x, n, cols, k, 0, targets);
  }
}

KERNEL small_solve(MATRIX(a), long order, long count, ARRAY(const int, swaps), long steps, MATRIX(b),
                   long width) {
  const int n = N;
  local lanes room[ORDER * (ORDER + 1)], x_room[(ORDER + 1) * (COLUMNS + 1)];
  const interleaved t = interleaved_in(room, a_view, n, n);
  FOR_EACH(set, (count + LANES - 1) / LANES) {
    const long first = set * LANES;
    const members these = MEMBERS(a, first, n, 0, n), next = MEMBERS(a, first + LANES, n, 0, n);
    load_members(&these, room);
    for (long col = 0; col < width; col += COLUMNS) {
      const int cols = (int)lesser(width - col, COLUMNS);
      const members these_b = MEMBERS(b, first, n, col, cols);
      const members next_b = MEMBERS(b, first + LANES, n, col, cols);
      const interleaved x = interleaved_in(x_room, b_view, n, cols);
      load_members(&these_b, x_room);
      if (steps & SWAP_FIRST) permute(x, n, cols, swaps_buffer, swaps_table, swaps_view, first, false);
      UNROLL_IF_EXACT for (int i = 0; i < n; ++i) {
        read_ahead(&next, i, n);
        if (i < next_b.lines) read_ahead(&next_b, i, n * cols / next_b.lines);
        if (steps & SOLVE_LOWER) solve_row(t, x, cols, i, 0, i, steps & UNIT_LOWER);
      }
      UNROLL_IF_EXACT for (int i = n - 1; i >= 0; --i)
        if (steps & SOLVE_UPPER) solve_row(t, x, cols, i, i + 1, n, steps & UNIT_UPPER);
      if (steps & UNSWAP_LAST) permute(x, n, cols, swaps_buffer, swaps_table, swaps_view, first, true);
      store_members(&these_b, x_room);
    }
  }
}
