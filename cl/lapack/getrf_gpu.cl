// LU with partial pivoting of a panel of up to ROWS * GROUP rows, by one group.
//
// The group holds a sub-panel of HELD columns in registers, ROWS rows in each work-item. A step
// moves every column one register down, and the one that it has finished to the last. So the loop
// over the columns stays rolled, and still names each register by a constant.
//
// Rows are not swapped on the way. A pivot's row retires to local memory, and the row that it
// displaces only notes its new place. That is always a work-item's first, since HELD <= GROUP.
//
// Unrolled loops step a pointer. Given indices, compilers keep every offset in a register, and
// spill.

typedef struct {
  candidates search;
  // The pivots' rows, which become the top of the sub-panel, and their entries in the panel's
  // earlier columns.
  scalar top[HELD][HELD];
  scalar earlier[HELD][WIDEST - HELD + 1];
  // Where each of those rows was, and where each row that was at the top goes if it leaves it.
  int source[HELD];
  int target[HELD];
} panel_memory;

typedef struct {
  scalar entry[ROWS][HELD];
  // Bit r is set while row r is below the pivots.
  uint active;
  int first_place;
} held_rows;

INLINE int place_of(const held_rows* mine, int r) {
  return r == 0 ? mine->first_place : ITEM + r * GROUP;
}
INLINE bool is_active(const held_rows* mine, int r) { return mine->active >> r & 1; }

// Loads the sub-panel `a`, less the share of the `done` columns to its left.
INLINE void load_sub_panel(matrix a, int rows, int cols, int done, held_rows* mine) {
  mine->active = 0;
  mine->first_place = ITEM;
  global const scalar* first = address(a, ITEM, 0);
  UNROLLED(r, ROWS) {
    const int width = ITEM < rows - r * GROUP ? cols : 0;
    mine->active |= (uint)(width > 0) << r;
    global const scalar* p = first;
    UNROLLED(c, HELD) {
      mine->entry[r][c] = c < width ? *p : ZERO;
      p += a.col_stride;
    }
    first += GROUP * a.row_stride;
  }
  ROLLED
  for (int k = -done; HELD < WIDEST && k < 0; ++k) {
    scalar l[ROWS];
    global const scalar* p = address(a, ITEM, k);
    UNROLLED(r, ROWS) {
      l[r] = is_active(mine, r) ? *p : ZERO;
      p += GROUP * a.row_stride;
    }
    p = address(a, k, 0);
    UNROLLED(c, HELD) {
      const scalar u = c < cols ? *p : ZERO;
      UNROLLED(r, ROWS) mine->entry[r][c] = minus_product(mine->entry[r][c], l[r], u);
      p += a.col_stride;
    }
  }
}

// Finds column j's pivot, and has its work-item retire the row and note the swap.
INLINE void take_pivot(held_rows* mine, int j, global int* swaps, int base,
                       local panel_memory* shared) {
  candidate best = {-1, -1};
  UNROLLED(r, ROWS) {
    consider(&best, is_active(mine, r) ? pivot_size(mine->entry[r][0]) : -2, place_of(mine, r));
  }
  const int row = best_row(best, &shared->search);
  UNROLLED(r, ROWS) {
    if (is_active(mine, r) && place_of(mine, r) == row) {
      UNROLLED(c, HELD) shared->top[j][(j + c) % HELD] = mine->entry[r][c];
      shared->source[j] = ITEM + r * GROUP;
      swaps[j] = base + row;
      mine->active &= ~(1u << r);
    }
  }
  if (mine->first_place == j) mine->first_place = row;
  SYNC();
}

// Divides the first column by its largest entry. A GPU's divisions are slow and do not overlap, so a
// real pivot takes one reciprocal, and each quotient is corrected by its remainder (Markstein).
INLINE void find_multipliers(const held_rows* mine, scalar pivot, scalar l[ROWS]) {
  // A power of two keeps the reciprocal in range.
  const real size = magnitude(pivot), tiny = at_least_tiny(0), shift = REAL_EPSILON * REAL_EPSILON;
  const real scale = size < tiny ? 1 / shift : size > 1 / tiny ? shift : 1;
  const scalar divisor = pivot * scale, reciprocal = ONE / divisor;
  UNROLLED(r, ROWS) {
    const scalar entry = mine->entry[r][0] * scale, rough = entry * reciprocal;
    l[r] = PARTS > 1 ? divide(mine->entry[r][0], pivot)
                     : fma(fma(-rough, divisor, entry), reciprocal, rough);
  }
}

INLINE void eliminate_column(held_rows* mine, int j, local const scalar* pivot_row) {
  scalar l[ROWS];
  find_multipliers(mine, is_zero(pivot_row[j]) ? ONE : pivot_row[j], l);
  UNROLLED(c, HELD - 1) {
    UNROLLED(r, ROWS) mine->entry[r][c] = mine->entry[r][c + 1];
    const bool finished = j + c + 1 >= HELD;
#ifdef __AMDGCN__
    // AMD's compiler spills without this branch, and NVIDIA's with it.
    if (finished) continue;
#endif
    const scalar u = finished ? ZERO : pivot_row[(j + c + 1) % HELD];
    UNROLLED(r, ROWS) mine->entry[r][c] = minus_product(mine->entry[r][c], l[r], u);
  }
  UNROLLED(r, ROWS) mine->entry[r][HELD - 1] = l[r];
}

INLINE void store_sub_panel(matrix a, int cols, int done, const held_rows* mine,
                            local panel_memory* shared) {
  UNROLLED(c, HELD) {
    const int j = (cols + c) % HELD;
    if (j >= cols) continue;
    if (is_active(mine, 0)) put(a, mine->first_place, j, mine->entry[0][c]);
    global scalar* p = address(a, ITEM, j);
    UNROLLED(r, ROWS - 1) {
      p += GROUP * a.row_stride;
      if (is_active(mine, r + 1)) *p = mine->entry[r + 1][c];
    }
  }
  if (ITEM < cols) shared->target[ITEM] = is_active(mine, 0) ? mine->first_place : -1;
  for (int at = ITEM; at < HELD * (done + cols); at += GROUP) {
    const int i = at % HELD, j = at / HELD - done;
    if (i < cols && j < 0) shared->earlier[i][done + j] = get(a, shared->source[i], j);
    if (i < cols && j >= 0 && j < cols) put(a, i, j, shared->top[i][j]);
  }
}

// Makes the sub-panel's `count` swaps in column j, counted from its first. To the right of the
// sub-panel, the rows that come to the top also become U's before they are stored.
INLINE void swap_and_substitute(matrix a, int j, int count, int done,
                                local const panel_memory* shared) {
  enum { AT_ONCE = HELD < 8 ? HELD : 8 };
  scalar x[HELD];
  UNROLLED(i, HELD) x[i] = i < count ? get(a, shared->source[i], j) : ZERO;
  ROLLED
  for (int first = 0; first < count; first += AT_ONCE) {
    scalar displaced[AT_ONCE];
    UNROLLED(i, AT_ONCE) displaced[i] = first + i < count ? get(a, first + i, j) : ZERO;
    UNROLLED(i, AT_ONCE) {
      if (first + i < count && shared->target[first + i] >= 0)
        put(a, shared->target[first + i], j, displaced[i]);
    }
  }
  ROLLED
  for (int k = 0; HELD < WIDEST && j > 0 && k < done; ++k) {
    const scalar u = get(a, k - done, j);
    UNROLLED(i, HELD) x[i] = minus_product(x[i], i < count ? shared->earlier[i][k] : ZERO, u);
  }
  ROLLED
  for (int k = 0; k < count; ++k) {
    const scalar u = x[0];
    put(a, k, j, u);
    UNROLLED(i, HELD - 1) {
      const bool below = j > 0 && k + i + 1 < count;
      x[i] = below ? minus_product(x[i + 1], shared->top[k + i + 1][k], u) : x[i + 1];
    }
  }
}

// Factors `width` columns from `first` on, of a block with `cols`. In the block's other columns it
// makes the swaps and finds the rows of U, which leaves only a product to do. The swaps count rows
// from `base`, the block's place in the whole matrix.
MANY_REGISTERS KERNEL getrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
                            long rows, long cols, long first, long width,
                            global int* swaps, long swaps_offset, long swaps_stride,
                            long base) {
  const matrix block = open_as_stored(a_buffer, a_table, a_view);
  swaps += swaps_offset + GROUP_Z * swaps_stride;
  local panel_memory shared;

  for (int done = 0; done < width; done += HELD) {
    const int corner = (int)first + done, count = (int)lesser(width - done, HELD);
    const matrix a = from(block, corner, corner);
    held_rows mine;
    load_sub_panel(a, (int)rows - corner, count, done, &mine);
    ROLLED
    for (int j = 0; j < count; ++j) {
      take_pivot(&mine, j, swaps + corner, (int)base + corner, &shared);
      eliminate_column(&mine, j, shared.top[j]);
    }
    SYNC_ALL();
    store_sub_panel(a, count, done, &mine, &shared);
    SYNC_ALL();
    for (int j = ITEM - corner; j < cols - corner; j += GROUP)
      if (j < 0 || j >= count) swap_and_substitute(a, j, count, done, &shared);
    SYNC_ALL();
  }
}
