// A group takes SYSTEMS members, and a team of its work-items shares each one's elements.

// Columns are padded against bank conflicts.
enum { TEAM_SIZE = GROUP / SYSTEMS, PITCH = ORDER + 1 };

// The team shares first <= k < last.
#define FOR_TEAM(k, first, last) \
  for (int k = (first) + ITEM % TEAM_SIZE; k < (last); k += TEAM_SIZE)

INLINE local scalar* entry(local scalar* a, int i, int j) { return a + i + j * PITCH; }

// Whether (i, j) is in rows `top` to `bottom` and before column `right`. The last test repeats the
// caller's loop, because PoCL 3.1 enters that loop for the whole team if its first work-item does.
INLINE bool in_block(int i, int j, int top, int bottom, int right) {
  return i >= top && i < bottom && j < right;
}

// A team past the batch's end has a system of no rows, but still meets every barrier.
INLINE int rows_of(long member, long count, long n) { return member < count ? (int)n : 0; }

// Moves a block between memories, in global memory's order. With `lower`, just that triangle.
INLINE void transfer(matrix a, local scalar* block, int rows, int cols, const int widest,
                     const bool store, const bool lower) {
  const bool by_rows = abs(a.col_stride) < abs(a.row_stride) && cols > 1;
  FOR_TEAM(at, 0, ORDER * (by_rows ? widest : cols)) {
    const int i = by_rows ? at / widest : at % ORDER;
    const int j = by_rows ? at % widest : at / ORDER;
    if (i >= rows || j >= cols || (lower && j > i)) continue;
    if (store) {
      put(a, i, j, *entry(block, i, j));
    } else {
      *entry(block, i, j) = get(a, i, j);
    }
  }
}

INLINE void exchange(local scalar* a, local scalar* b) {
  const scalar held = *a;
  *a = *b;
  *b = held;
}

// By the rules of pivot_search.cl.
INLINE int pivot_row(local scalar* a, int k, int rows) {
  real best = -1;
  int row = k;
  for (int i = k; i < rows; ++i) {
    const real size =
        isnan(magnitude(*entry(a, i, k))) ? (real)INFINITY : magnitude(*entry(a, i, k));
    row = size > best ? i : row;
    best = size > best ? size : best;
  }
  return row;
}

KERNEL small_getrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long n, long count,
                   global int* swaps, long swaps_offset, long swaps_stride,
                   global uint* codes) {
  const int system = ITEM / TEAM_SIZE;
  const long member = GROUP_X * SYSTEMS + system;
  const int rows = rows_of(member, count, n);
  local scalar systems[SYSTEMS][ORDER * PITCH];
  local int targets[SYSTEMS][ORDER];
  local scalar* lu = systems[system];
  transfer(member_of(a_buffer, a_table, a_view, member, GENERAL), lu, rows, rows, ORDER, false,
           false);
  SYNC();

  // The searches are packed into neighbouring work-items, so that they share instructions. The
  // others search no rows.
  const int searched = ITEM < SYSTEMS && GROUP_X * SYSTEMS + ITEM < count ? (int)n : 0;
  for (int k = 0; k < n; ++k) {
    const int target = pivot_row(systems[ITEM % SYSTEMS], k, searched);
    if (k < searched) targets[ITEM][k] = target;
    SYNC();
    // The bound depends on k on purpose: PoCL 3.1 skips a block in a loop with barriers if its
    // condition differs among work-items but not among rounds.
    const int other = k < rows ? targets[system][k] : k;
    FOR_TEAM(j, 0, other == k ? 0 : rows) exchange(entry(lu, k, j), entry(lu, other, j));
    SYNC();
    FOR_TEAM(i, k + 1, rows) {
      if (!is_zero(*entry(lu, k, k))) *entry(lu, i, k) = divide(*entry(lu, i, k), *entry(lu, k, k));
    }
    SYNC();
    FOR_TEAM(at, (k + 1) * ORDER, rows * ORDER) {
      const int i = at % ORDER, j = at / ORDER;
      if (in_block(i, j, k + 1, rows, rows))
        *entry(lu, i, j) = minus_product(*entry(lu, i, j), *entry(lu, i, k), *entry(lu, k, j));
    }
    SYNC();
  }

  transfer(member_of(a_buffer, a_table, a_view, member, GENERAL), lu, rows, rows, ORDER, true,
           false);
  FOR_TEAM(k, 0, rows) {
    swaps[swaps_offset + member * swaps_stride + k] = targets[system][k];
    note_pivot(codes + member, k, *entry(lu, k, k), false);
  }
}

KERNEL small_potrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long n, long count, global uint* codes) {
  const int system = ITEM / TEAM_SIZE;
  const long member = GROUP_X * SYSTEMS + system;
  const int rows = rows_of(member, count, n);
  local scalar systems[SYSTEMS][ORDER * PITCH];
  local scalar* l = systems[system];
  transfer(member_of(a_buffer, a_table, a_view, member, GENERAL), l, rows, rows, ORDER, false,
           true);
  SYNC();

  for (int k = 0; k < n; ++k) {
    FOR_TEAM(i, k + 1, rows) *entry(l, i, k) /= root_of(*entry(l, k, k));
    SYNC();
    FOR_TEAM(at, (k + 1) * ORDER, rows * ORDER) {
      const int i = at % ORDER, j = at / ORDER;
      if (in_block(i, j, j, rows, rows))
        *entry(l, i, j) =
            minus_product(*entry(l, i, j), *entry(l, i, k), conjugate(*entry(l, j, k)));
    }
    SYNC();
  }

  FOR_TEAM(k, 0, rows) {
    *entry(l, k, k) = from_real(root_of(*entry(l, k, k)));
    note_pivot(codes + member, k, *entry(l, k, k), true);
  }
  SYNC();
  transfer(member_of(a_buffer, a_table, a_view, member, GENERAL), l, rows, rows, ORDER, true, true);
}

// A work-item takes a column, and makes each of its swaps.
INLINE void permute(local scalar* x, int rows, int cols, global const int* swaps, bool undo) {
  FOR_TEAM(j, 0, cols) {
    for (int nth = 0; nth < rows; ++nth) {
      const int k = undo ? rows - 1 - nth : nth;
      exchange(entry(x, k, j), entry(x, swap_target(swaps, k, rows), j));
    }
  }
}

// As in trsm_gpu.cl, x keeps the dividends until the end. The whole group must call this.
INLINE void sweep(local scalar* t, local scalar* x, int n, int rows, int cols, const bool upper,
                  bool unit) {
  for (int nth = 0; nth + 1 < n; ++nth) {
    const int k = upper ? n - 1 - nth : nth;
    FOR_TEAM(at, 0, cols * ORDER) {
      const int i = at % ORDER, j = at / ORDER;
      if (!in_block(i, j, upper ? 0 : k + 1, upper ? k : rows, cols)) continue;
      const scalar solved = unit ? *entry(x, k, j) : divide(*entry(x, k, j), *entry(t, k, k));
      *entry(x, i, j) = minus_product(*entry(x, i, j), *entry(t, i, k), solved);
    }
    SYNC();
  }
  FOR_TEAM(at, 0, cols * ORDER) {
    const int i = at % ORDER, j = at / ORDER;
    if (in_block(i, j, 0, n > 0 && !unit ? rows : 0, cols))
      *entry(x, i, j) = divide(*entry(x, i, j), *entry(t, i, i));
  }
  SYNC();
}

// GROUP_Y chooses COLUMNS right-hand sides.
KERNEL small_getrs(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long n, long count,
                   global const int* swaps, long swaps_offset, long swaps_stride,
                   long steps,
                   global scalar* b_buffer, global const long* b_table, long8 b_view,
                   long width) {
  const int system = ITEM / TEAM_SIZE;
  const long member = GROUP_X * SYSTEMS + system;
  const int rows = rows_of(member, count, n);
  local scalar systems[SYSTEMS][ORDER * PITCH], systems_x[SYSTEMS][COLUMNS * PITCH];
  local scalar *t = systems[system], *x = systems_x[system];
  const matrix mine =
      from(member_of(b_buffer, b_table, b_view, member, GENERAL), 0, GROUP_Y * COLUMNS);
  const int cols = rows == 0 ? 0 : (int)lesser(width - GROUP_Y * COLUMNS, COLUMNS);

  transfer(member_of(a_buffer, a_table, a_view, member, GENERAL), t, rows, rows, ORDER, false,
           !(steps & SOLVE_UPPER));
  transfer(mine, x, rows, cols, COLUMNS, false, false);
  SYNC();
  if (steps & SWAP_FIRST)
    permute(x, rows, cols, swaps + swaps_offset + member * swaps_stride, false);
  SYNC();
  sweep(t, x, steps & SOLVE_LOWER ? (int)n : 0, rows, cols, false, steps & UNIT_LOWER);
  sweep(t, x, steps & SOLVE_UPPER ? (int)n : 0, rows, cols, true, steps & UNIT_UPPER);
  if (steps & UNSWAP_LAST)
    permute(x, rows, cols, swaps + swaps_offset + member * swaps_stride, true);
  SYNC();
  transfer(mine, x, rows, cols, COLUMNS, true, false);
}
