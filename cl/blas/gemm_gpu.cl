// C -= A B in a band of C. A group owns BLOCK_ROWS by BLOCK_COLS of C, and passes DEPTH columns of
// A and rows of B at a time through local memory. A work-item keeps TILE_ROWS by TILE_COLS sums in
// registers, and fetches its share of the next step's operands before it multiplies this step's.
//
// A slab is DEPTH columns of A or of B's transpose, and a work-item moves a share of its elements.
// In local memory its columns are padded, against bank conflicts when it is transposed.
enum {
  ITEMS_DOWN = BLOCK_ROWS / TILE_ROWS,
  ITEMS_ACROSS = BLOCK_COLS / TILE_COLS,
  A_SHARE = (BLOCK_ROWS * DEPTH + GROUP - 1) / GROUP,
  B_SHARE = (BLOCK_COLS * DEPTH + GROUP - 1) / GROUP,
  A_PITCH = BLOCK_ROWS + RUN,
  B_PITCH = BLOCK_COLS + RUN,
};

// The (row, column) of a work-item's element e, numbered in memory order so that loads coalesce.
INLINE int2 place(int e, const int height, const int layout) {
  const int at = ITEM + e * GROUP;
  return layout == ROW_MAJOR ? (int2)(at / DEPTH, at % DEPTH) : (int2)(at % height, at / height);
}

INLINE void fetch(matrix a, long rows, long cols, const int height, scalar* share) {
  const int2 limit = (int2)((int)lesser(rows, height), (int)lesser(cols, DEPTH));
  UNROLLED(e, (height * DEPTH + GROUP - 1) / GROUP) {
    const int2 at = place(e, height, a.layout);
    share[e] = at.x < limit.x && at.y < limit.y ? get(a, at.x, at.y) : ZERO;
  }
}

INLINE void publish(const scalar* share, const int height, const int layout, local scalar* slab) {
  UNROLLED(e, (height * DEPTH + GROUP - 1) / GROUP) {
    const int2 at = place(e, height, layout);
    if (at.x < height && at.y < DEPTH) slab[at.y * (height + RUN) + at.x] = share[e];
  }
}

// The r-th row or column of a work-item's tile. They come in runs that one access can read.
INLINE int owned(int r, int item, const int items) {
  return (r / RUN * items + item) * RUN + r % RUN;
}

MANY_REGISTERS KERNEL gemm(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    global scalar* c_buffer, global const long* c_table, long8 c_view,
    long m, long n, long k, long lowest, long highest) {
  if (is_extra_item()) return;
  const matrix a = open_a(a_buffer, a_table, a_view);
  const matrix b = open_b(b_buffer, b_table, b_view);
  const matrix c = open_any(c_buffer, c_table, c_view);
  local scalar slab_a[DEPTH * A_PITCH] __attribute__((aligned(16)));
  local scalar slab_b[DEPTH * B_PITCH] __attribute__((aligned(16)));
  const long top = GROUP_X * BLOCK_ROWS;
  const long left = GROUP_Y * BLOCK_COLS;
  if (left - top + BLOCK_COLS <= lowest || left - top - BLOCK_ROWS >= highest) k = 0;
  const matrix bt = transposed(b);
  const int down = ITEM % ITEMS_DOWN;
  const int across = ITEM / ITEMS_DOWN;

  scalar sum[TILE_COLS][TILE_ROWS];
  UNROLLED(j, TILE_COLS)
    UNROLLED(i, TILE_ROWS) sum[j][i] = ZERO;
  scalar share_a[A_SHARE], share_b[B_SHARE];
  fetch(from(a, top, 0), m - top, k, BLOCK_ROWS, share_a);
  fetch(from(bt, left, 0), n - left, k, BLOCK_COLS, share_b);

  for (long next = DEPTH; next < k + DEPTH; next += DEPTH) {
    publish(share_a, BLOCK_ROWS, a.layout, slab_a);
    publish(share_b, BLOCK_COLS, bt.layout, slab_b);
    SYNC();
    fetch(from(a, top, next), m - top, k - next, BLOCK_ROWS, share_a);
    fetch(from(bt, left, next), n - left, k - next, BLOCK_COLS, share_b);
#pragma unroll 2
    for (int term = 0; term < DEPTH; ++term) {
      // As a function of its own, this step makes Intel's compiler spill on the widest type.
      scalar column[TILE_ROWS];
      UNROLLED(i, TILE_ROWS) column[i] = slab_a[term * A_PITCH + owned(i, down, ITEMS_DOWN)];
      UNROLLED(j, TILE_COLS) {
        const scalar factor = slab_b[term * B_PITCH + owned(j, across, ITEMS_ACROSS)];
        UNROLLED(i, TILE_ROWS) sum[j][i] = plus_product(sum[j][i], column[i], factor);
      }
    }
    SYNC();
  }

  UNROLLED(j, TILE_COLS)
    UNROLLED(i, TILE_ROWS) {
      const long row = top + owned(i, down, ITEMS_DOWN);
      const long col = left + owned(j, across, ITEMS_ACROSS);
      if (row < m && col < n && in_band(row, col, lowest, highest))
        *address(c, row, col) -= sum[j][i];
    }
}
