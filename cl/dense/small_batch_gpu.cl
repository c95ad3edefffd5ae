// A group takes SYSTEMS members, and a team of its work-items shares each one's elements.

#define TEAM_SIZE (GROUP / SYSTEMS)
#define SYSTEM (ITEM / TEAM_SIZE)
#define FOR_TEAM(k, first, last) for (int k = (first) + ITEM % TEAM_SIZE; k < (last); k += TEAM_SIZE)

// Columns are padded against bank conflicts.
#define PITCH (ORDER + 1)
#define AT(a, i, j) (a)[(i) + (j) * PITCH]

// The team shares rows `top` to `bottom` of columns `left` to `right`. The last test repeats the
// outer loop's, because PoCL 3.1 enters that loop for the whole team if its first work-item does.
#define FOR_BLOCK(i, j, top, bottom, left, right)                                     \
  FOR_TEAM(at, (left) * ORDER, (right) * ORDER)                                       \
  for (int i = at % ORDER, j = at / ORDER; i >= (top) && i < (bottom) && j < (right); i = ORDER)

// A team past the batch's end has a system of no rows, but still meets every barrier.
#define OPEN_SYSTEM                               \
  const long member = GROUP_X * SYSTEMS + SYSTEM; \
  const int rows = member < count ? (int)n : 0

// Moves a block between memories, in global memory's order. With `lower`, just that triangle.
INLINE void transfer(matrix a, local scalar* block, int rows, int cols, const int widest,
                     const bool store, const bool lower) {
  const bool by_rows = abs(a.col_stride) < abs(a.row_stride) && cols > 1;
  FOR_TEAM(at, 0, ORDER * (by_rows ? widest : cols)) {
    const int i = by_rows ? at / widest : at % ORDER;
    const int j = by_rows ? at % widest : at / ORDER;
    if (i >= rows || j >= cols || (lower && j > i)) continue;
    if (store) {
      put(a, i, j, AT(block, i, j));
    } else {
      AT(block, i, j) = get(a, i, j);
    }
  }
}

INLINE void exchange(local scalar* a, local scalar* b) {
  const scalar held = *a;
  *a = *b;
  *b = held;
}

// By the rules of pivot_search.cl.
INLINE int pivot_row(local const scalar* a, int k, int rows) {
  real best = -1;
  int row = k;
  for (int i = k; i < rows; ++i) {
    const real size = isnan(magnitude(AT(a, i, k))) ? (real)INFINITY : magnitude(AT(a, i, k));
    row = size > best ? i : row;
    best = size > best ? size : best;
  }
  return row;
}

KERNEL small_lu(MATRIX(a), long n, long count, ARRAY(int, swaps), global uint* codes) {
  OPEN_SYSTEM;
  local scalar systems[SYSTEMS][ORDER * PITCH];
  local int targets[SYSTEMS][ORDER];
  local scalar* lu = systems[SYSTEM];
  transfer(MEMBER_OF(a, member, GENERAL), lu, rows, rows, ORDER, false, false);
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
    const int other = k < rows ? targets[SYSTEM][k] : k;
    FOR_TEAM(j, 0, other == k ? 0 : rows) exchange(&AT(lu, k, j), &AT(lu, other, j));
    SYNC();
    FOR_TEAM(i, k + 1, rows) {
      if (!is_zero(AT(lu, k, k))) AT(lu, i, k) = over(AT(lu, i, k), AT(lu, k, k));
    }
    SYNC();
    FOR_BLOCK(i, j, k + 1, rows, k + 1, rows) {
      AT(lu, i, j) = minus_product(AT(lu, i, j), AT(lu, i, k), AT(lu, k, j));
    }
    SYNC();
  }

  transfer(MEMBER_OF(a, member, GENERAL), lu, rows, rows, ORDER, true, false);
  FOR_TEAM(k, 0, rows) {
    START_OF(swaps, member)[k] = targets[SYSTEM][k];
    note_pivot(codes + member, k, AT(lu, k, k), false);
  }
}

KERNEL small_cholesky(MATRIX(a), long n, long count, global uint* codes) {
  OPEN_SYSTEM;
  local scalar systems[SYSTEMS][ORDER * PITCH];
  local scalar* l = systems[SYSTEM];
  transfer(MEMBER_OF(a, member, GENERAL), l, rows, rows, ORDER, false, true);
  SYNC();

  for (int k = 0; k < n; ++k) {
    FOR_TEAM(i, k + 1, rows) AT(l, i, k) /= root_of(AT(l, k, k));
    SYNC();
    FOR_BLOCK(i, j, j, rows, k + 1, rows) {
      AT(l, i, j) = minus_product(AT(l, i, j), AT(l, i, k), conjugate(AT(l, j, k)));
    }
    SYNC();
  }

  FOR_TEAM(k, 0, rows) {
    AT(l, k, k) = from_real(root_of(AT(l, k, k)));
    note_pivot(codes + member, k, AT(l, k, k), true);
  }
  SYNC();
  transfer(MEMBER_OF(a, member, GENERAL), l, rows, rows, ORDER, true, true);
}

// A work-item takes a column, and makes each of its swaps.
INLINE void permute(local scalar* x, int rows, int cols, global const int* swaps, bool undo) {
  FOR_TEAM(j, 0, cols) {
    for (int turn = 0; turn < rows; ++turn) {
      const int k = undo ? rows - 1 - turn : turn;
      exchange(&AT(x, k, j), &AT(x, swap_target(swaps, k, rows), j));
    }
  }
}

// As in substitute.cl, x keeps the dividends until the end. The whole group must call this.
INLINE void sweep(local const scalar* t, local scalar* x, int n, int rows, int cols, const bool upper,
                  bool unit) {
  for (int turn = 0; turn + 1 < n; ++turn) {
    const int k = upper ? n - 1 - turn : turn;
    FOR_BLOCK(i, j, upper ? 0 : k + 1, upper ? k : rows, 0, cols) {
      const scalar solved = unit ? AT(x, k, j) : over(AT(x, k, j), AT(t, k, k));
      AT(x, i, j) = minus_product(AT(x, i, j), AT(t, i, k), solved);
    }
    SYNC();
  }
  FOR_BLOCK(i, j, 0, n > 0 && !unit ? rows : 0, 0, cols) AT(x, i, j) = over(AT(x, i, j), AT(t, i, i));
  SYNC();
}

// GROUP_Y chooses COLUMNS right-hand sides.
KERNEL small_solve(MATRIX(a), long n, long count, ARRAY(const int, swaps), long steps, MATRIX(b),
                   long width) {
  OPEN_SYSTEM;
  local scalar systems[SYSTEMS][ORDER * PITCH], systems_x[SYSTEMS][COLUMNS * PITCH];
  local scalar *t = systems[SYSTEM], *x = systems_x[SYSTEM];
  const matrix mine = from(MEMBER_OF(b, member, GENERAL), 0, GROUP_Y * COLUMNS);
  const int cols = rows == 0 ? 0 : (int)lesser(width - GROUP_Y * COLUMNS, COLUMNS);

  transfer(MEMBER_OF(a, member, GENERAL), t, rows, rows, ORDER, false, !(steps & SOLVE_UPPER));
  transfer(mine, x, rows, cols, COLUMNS, false, false);
  SYNC();
  if (steps & SWAP_FIRST) permute(x, rows, cols, START_OF(swaps, member), false);
  SYNC();
  sweep(t, x, steps & SOLVE_LOWER ? (int)n : 0, rows, cols, false, steps & UNIT_LOWER);
  sweep(t, x, steps & SOLVE_UPPER ? (int)n : 0, rows, cols, true, steps & UNIT_UPPER);
  if (steps & UNSWAP_LAST) permute(x, rows, cols, START_OF(swaps, member), true);
  SYNC();
  transfer(mine, x, rows, cols, COLUMNS, true, false);
}
