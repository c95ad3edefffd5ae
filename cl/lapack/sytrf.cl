// L D L^H or L D L^T with Bunch and Kaufman's pivoting, in the lower triangle.
//
// A group factors one panel, and leaves the rest of the matrix as it was but for the swaps. So each
// column that it looks at is first brought up to date in a vector of its own. A block of two that
// would end beyond the panel is left to the next, which then starts a column early.

#define GROWTH_BALANCE ((real)0.6403882f)  // (1 + sqrt(17)) / 8

// Rows `first` to n of y, less the product of those rows of L with x.
INLINE void update_column(matrix l, long first, long n, long depth, global scalar* x,
                          global scalar* y, local lanes* cached) {
#if CPU_SHAPE
  const matrix weights = {x, 1, 0, COLUMN_MAJOR, 0}, column = {y, 1, 0, COLUMN_MAJOR, 0};
  for (long top = first; top < n; top += BLOCK_ROWS)
    subtract_product(from(l, top, 0), weights, ONE, from(column, top, 0),
                     lesser(n - top, BLOCK_ROWS), depth, cached);
#else
  FOR_GROUP(i, first, n) {
    scalar sum = y[i];
#pragma unroll 4
    for (long c = 0; c < depth; ++c) sum = minus_product(sum, get(l, i, c), x[c]);
    y[i] = sum;
  }
#endif
}

// Moves entry i of the old column `from_column` to its place in row and column `to`.
INLINE void move_entry(ldl_factor f, long i, long from_column, long to) {
  if (i == to || to == from_column) return;
  const scalar value = get(f.a, i, from_column);
  if (i > to) {
    put(f.a, i, to, value);
  } else {
    put(f.a, to, i == from_column ? to : i, mirrored(f, value));
  }
}

// A pivot of `size` rows at k, the last of which is swapped with row `to`. The vectors hold the
// pivot's columns before that swap, and `corner` its first, off-diagonal and second entries.
INLINE void store_columns(ldl_factor f, long n, long k, int size, long to,
                          global const scalar* first, global const scalar* second,
                          const scalar corner[3]) {
  const long last = k + size - 1;
  const pair p = pair_of(corner[0], corner[1], mirrored(f, corner[1]), corner[2]);
  const scalar divisor = is_zero(corner[0]) ? ONE : corner[0];
  FOR_GROUP(i, greater(last, k), size == 0 ? k : n) {
    move_entry(f, i, last, to);
    const long source = i == to ? last : i;
    scalar y1 = first[source], y2 = second[source];
    if (i == last) {
      put(f.a, k, k, corner[0]);
      if (size == 2) put(f.a, last, k, ZERO);
      if (size == 2) put(f.a, last, last, corner[2]);
    } else if (size == 1) {
      put(f.a, i, k, divide(y1, divisor));
    } else {
      solve_pair(p, &y1, &y2);
      put(f.a, i, k, y1);
      put(f.a, i, last, y2);
    }
  }
}

// Factors columns up to `first + width`. `bounds` has where each member's last panel started and
// stopped, and `vectors` three elements for each pivot. A round looks at one column. Its barriers
// are the same whatever it finds, which PoCL needs.
MOST_REGISTERS KERNEL sytrf(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long order, long first, long width, long hermitian, long most_work,
    global scalar* below, long below_offset, long below_stride,
    global int* swaps, long swaps_offset, long swaps_stride,
    global uint* codes, long first_code, global int* bounds, global scalar* vectors) {
  const int n = (int)rows_of(a_table, a_view, GROUP_Z, order);
  const ldl_factor f = {
      sized_member(a_buffer, a_table, a_view, GROUP_Z, A_LAYOUT),
      below + below_offset + first_pivot_of(a_table, a_view, GROUP_Z, below_stride), hermitian};
  swaps += swaps_offset + first_pivot_of(a_table, a_view, GROUP_Z, swaps_stride);
  global scalar* weights = vectors + 3 * first_pivot_of(a_table, a_view, GROUP_Z, order);
  global scalar *own = weights + n, *other = own + n;
  global uint* code = codes + first_code + GROUP_Z;
  local candidates scratch;
  local scalar diagonals[2];
  local lanes cached[BLOCK_ROWS / LANES];

  const int start = first == 0 ? 0 : bounds[2 * GROUP_Z + 1];
  int end = work_within(n, n, n, most_work) ? (int)lesser(first + width, n) : 0;
  int k = start, rival = -1;
  real column_size = 0;
  while (k < end) {
    const bool again = rival >= 0;
    const int j = again ? rival : k;
    global scalar* column = again ? other : own;
    // The loops' first rounds move with k, which PoCL needs.
    FOR_GROUP(at, k, 2L * k - start) weights[at - k] = mirrored(f, times_d(f, j, start + at - k));
    FOR_GROUP(i, k, j) column[i] = mirrored(f, get(f.a, j, i));
    FOR_GROUP(i, j, n) column[i] = get(f.a, i, j);
    SYNC_ALL();
    update_column(from(f.a, 0, start), k, n, k - start, weights, column, cached);
    if (ITEM == (j - k) % GROUP) {
      diagonals[again] = as_diagonal(f, column[j]);
      column[j] = ZERO;
    }
    const matrix searched = {column, 1, 0, COLUMN_MAJOR, 0};
    const int row = pivot_row(searched, k, n, &scratch);
    SYNC_ALL();

    const real largest = pivot_size(column[row]), own_size = pivot_size(diagonals[0]);
    if (!again) column_size = largest;
    const bool finite = largest < INFINITY && own_size < INFINITY;
    const real needed = GROWTH_BALANCE * column_size * (again ? column_size / largest : 1);
    // What an earlier panel left is a block of two.
    const bool forced = k < first && column_size > 0;
    const bool keeps =
        !forced && (!finite || column_size == 0 || (own_size > 0 && own_size >= needed));
    const bool takes_rival =
        again && !forced && !keeps && pivot_size(diagonals[1]) >= GROWTH_BALANCE * largest;
    const bool pairs = again && !keeps && !takes_rival;
    const bool postponed = pairs && k + 1 == end;
    const int size = keeps || takes_rival ? 1 : pairs && !postponed ? 2 : 0;
    const int to = takes_rival || size == 2 ? rival : k, last = k + (size == 2);
    const scalar corner[3] = {diagonals[takes_rival], size == 2 ? own[j] : ONE,
                              size == 2 ? diagonals[1] : ZERO};

    store_columns(f, n, k, size, to, takes_rival ? other : own, size == 2 ? other : column, corner);
    FOR_GROUP(i, k, postponed ? n : k) put(f.a, i, k, i == k ? corner[0] : own[i]);
    FOR_GROUP(back, k, to == last ? k : 2L * k - greater(first - 1, 0))
      exchange(address(f.a, last, 2L * k - 1 - back), address(f.a, to, 2L * k - 1 - back));
    if (ITEM == k % GROUP) {
      if (!finite) note_pivot(code, own_size < INFINITY ? j : k, from_real(INFINITY), false);
      if (size > 0) note_pivot(code, k, size == 1 ? corner[0] : corner[1], false);
      if (size == 2) note_pivot(code, last, corner[1] + corner[2] * 0, false);
      swaps[k] = k;
      swaps[last] = to;
      f.below[last] = ZERO;
      if (size == 2) f.below[k] = corner[1];
    }
    rival = again || keeps ? -1 : row;
    end -= postponed;
    k += size;
    SYNC_ALL();
  }
  SYNC_ALL();
  if (ITEM == 0 && bounds) {
    bounds[2 * GROUP_Z] = start;
    bounds[2 * GROUP_Z + 1] = k;
  }
}

// W = L D in the rows from `top` on and the columns from `left` on, with zeros in the columns that
// the last panel did not factor.
KERNEL panel_times_d(global scalar* a_buffer, global const long* a_table, long8 a_view,
                     long hermitian, global scalar* below, long below_offset, long below_stride,
                     global const int* bounds, long top, long left,
                     global scalar* w_buffer, global const long* w_table, long8 w_view,
                     long rows, long cols) {
  const ldl_factor f = {open_a(a_buffer, a_table, a_view),
                        below + below_offset + GROUP_Z * below_stride, hermitian};
  const matrix w = open_any(w_buffer, w_table, w_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    const bool factored = left + j >= bounds[2 * GROUP_Z] && left + j < bounds[2 * GROUP_Z + 1];
    FOR_EACH(i, rows) put(w, i, j, factored ? times_d(f, top + i, left + j) : ZERO);
  }
}

// Solves D X = B in place. The launch shares each member's elements.
MANY_REGISTERS KERNEL solve_with_d(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long hermitian, global scalar* below, long below_offset, long below_stride,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    long all_rows, long all_cols) {
  const ldl_factor f = {
      sized_member(a_buffer, a_table, a_view, GROUP_Z, A_LAYOUT),
      below + below_offset + first_pivot_of(a_table, a_view, GROUP_Z, below_stride), hermitian};
  const matrix b = sized_member(b_buffer, b_table, b_view, GROUP_Z, GENERAL);
  const long n = rows_of(b_table, b_view, GROUP_Z, all_rows);
  FOR_EACH(at, n * cols_of(b_table, b_view, GROUP_Z, all_cols)) {
    const long j = at / n, i = at - j * n, next = lesser(i + 1, n - 1);
    if (i > 0 && !is_zero(f.below[greater(i - 1, 0)])) continue;
    scalar y1 = get(b, i, j);
    if (i == next || is_zero(f.below[i])) {
      y1 = divide(y1, get(f.a, i, i));
    } else {
      scalar y2 = get(b, next, j);
      solve_pair(pair_of(get(f.a, i, i), mirrored(f, f.below[i]), f.below[i], get(f.a, next, next)),
                 &y1, &y2);
      put(b, next, j, y2);
    }
    put(b, i, j, y1);
  }
}
