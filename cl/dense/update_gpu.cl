// C -= A B in a band of C. A group owns BLOCK_ROWS by BLOCK_COLS of C, and passes DEPTH columns of A and rows of B
// at a time through local memory. A work-item keeps TILE_ROWS by TILE_COLS sums in registers, and
// fetches its share of the next step's operands before it multiplies this step's.

#define ITEMS_DOWN (BLOCK_ROWS / TILE_ROWS)
#define ITEMS_ACROSS (BLOCK_COLS / TILE_COLS)

// A slab is `height` rows by DEPTH columns of A or of B's transpose. A work-item moves SHARE of its
// elements. In local memory its columns are padded, against bank conflicts when it is transposed.
#define SHARE(height) (((height) * DEPTH + GROUP - 1) / GROUP)
#define PITCH(height) ((height) + RUN)

// The (row, column) of a work-item's element e, numbered in memory order so that loads coalesce.
INLINE int2 place(int e, const int height, const int layout) {
  const int at = ITEM + e * GROUP;
  return layout == ROW_MAJOR ? (int2)(at / DEPTH, at % DEPTH) : (int2)(at % height, at / height);
}

INLINE void fetch(matrix a, long rows, long cols, const int height, scalar* share) {
  const int2 limit = (int2)((int)lesser(rows, height), (int)lesser(cols, DEPTH));
  UNROLLED(e, SHARE(height)) {
    const int2 at = place(e, height, a.layout);
    share[e] = at.x < limit.x && at.y < limit.y ? get(a, at.x, at.y) : ZERO;
  }
}

INLINE void publish(const scalar* share, const int height, const int layout, local scalar* slab) {
  UNROLLED(e, SHARE(height)) {
    const int2 at = place(e, height, layout);
    if (at.x < height && at.y < DEPTH) slab[at.y * PITCH(height) + at.x] = share[e];
  }
}

// The r-th row or column of a work-item's tile. They come in runs that one access can read.
INLINE int owned(int r, int item, const int items) {
  return (r / RUN * items + item) * RUN + r % RUN;
}

MANY_REGISTERS KERNEL update(MATRIX(a), MATRIX(b), MATRIX(c), long m, long n, long k, BAND) {
  OPEN(a, A_LAYOUT);
  OPEN(b, B_LAYOUT);
  OPEN(c, GENERAL);
  local scalar slab_a[DEPTH * PITCH(BLOCK_ROWS)] __attribute__((aligned(16)));
  local scalar slab_b[DEPTH * PITCH(BLOCK_COLS)] __attribute__((aligned(16)));
  const long top = GROUP_X * BLOCK_ROWS;
  const long left = GROUP_Y * BLOCK_COLS;
  if (left - top + BLOCK_COLS <= lowest || left - top - BLOCK_ROWS >= highest) k = 0;
  const matrix bt = transposed(b);
  const int down = ITEM % ITEMS_DOWN;
  const int across = ITEM / ITEMS_DOWN;

  scalar sum[TILE_COLS][TILE_ROWS];
  UNROLLED(j, TILE_COLS) UNROLLED(i, TILE_ROWS) sum[j][i] = ZERO;
  scalar share_a[SHARE(BLOCK_ROWS)], share_b[SHARE(BLOCK_COLS)];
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
      scalar column[TILE_ROWS];
      UNROLLED(i, TILE_ROWS) {
        column[i] = slab_a[term * PITCH(BLOCK_ROWS) + owned(i, down, ITEMS_DOWN)];
      }
      UNROLLED(j, TILE_COLS) {
        const scalar factor = slab_b[term * PITCH(BLOCK_COLS) + owned(j, across, ITEMS_ACROSS)];
        UNROLLED(i, TILE_ROWS) sum[j][i] = plus_product(sum[j][i], column[i], factor);
      }
    }
    SYNC();
  }

  UNROLLED(j, TILE_COLS) UNROLLED(i, TILE_ROWS) {
    const long row = top + owned(i, down, ITEMS_DOWN);
    const long col = left + owned(j, across, ITEMS_ACROSS);
    if (row < m && col < n && IN_BAND(row, col)) *address(c, row, col) -= sum[j][i];
  }
}
