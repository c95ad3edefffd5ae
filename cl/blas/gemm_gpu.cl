// C = beta C + alpha A B in a band of C. A group owns BLOCK_ROWS by BLOCK_COLS of C, and passes
// slabs through local memory. A work-item fetches its share of the next two before it multiplies
// these. That share is of runs: RUN neighbours in memory.
enum {
  A_SHARE = (BLOCK_ROWS * DEPTH / RUN + GROUP - 1) / GROUP,
  B_SHARE = (BLOCK_COLS * DEPTH / RUN + GROUP - 1) / GROUP,
};

// The (row, column) of element k of a work-item's run e. Runs are numbered in memory order, so that
// loads coalesce.
INLINE int2 place(int e, int k, const int height, const int layout) {
  const int at = (ITEM + e * GROUP) * RUN;
  return layout == ROW_MAJOR ? (int2)(at / DEPTH, at % DEPTH + k)
                             : (int2)(at % height + k, at / height);
}

// Whether each of a block's runs is one aligned vector. Slabs are whole runs, so all are alike.
INLINE bool has_vectors(matrix a) {
  const long along = a.layout == ROW_MAJOR ? a.col_stride : a.row_stride;
  const long across = a.layout == ROW_MAJOR ? a.row_stride : a.col_stride;
  return RUN > 1 && a.layout != GENERAL && along == 1 && across % RUN == 0 &&
         (size_t)a.data % sizeof(run_vector) == 0;
}

INLINE void fetch_run(matrix a, long first, int2 limit, int e, const int height, scalar* run) {
  const int2 at = place(e, 0, height, a.layout), room = limit - at;
  const int count = room.x <= 0 || room.y <= 0 ? 0 : a.layout == ROW_MAJOR ? room.y : room.x;
  global const scalar* p = address(a, at.x, first + at.y);
  if (has_vectors(a) && count >= RUN) {
    unpack_run(*(global const run_vector*)p, run);
  } else {
    UNROLLED(k, RUN) {
      run[k] = k < count ? *p : ZERO;
      p += a.layout == ROW_MAJOR ? a.col_stride : a.row_stride;
    }
  }
}

// Whether a slab with the extents `limit` is whole vectors, as many for each work-item.
INLINE bool is_whole(matrix a, int2 limit, const int height) {
  return !IS_SMALL && height * DEPTH % (RUN * GROUP) == 0 && has_vectors(a) && limit.x == height &&
         limit.y == DEPTH;
}

INLINE void fetch_whole_run(matrix a, long first, int e, const int height, scalar* run) {
  const int2 at = place(e, 0, height, a.layout);
  unpack_run(*(global const run_vector*)address(a, at.x, first + at.y), run);
}

INLINE void publish_run(matrix a, const scalar* run, int e, const int height, local scalar* slab) {
  UNROLLED(k, RUN) {
    const int2 at = place(e, k, height, a.layout);
    if (at.x < height && at.y < DEPTH)
      slab[at.y * (height + PADDING) + at.x] = a.conjugated ? conjugate(run[k]) : run[k];
  }
}

// Fetches the slabs that start at term `first`, of blocks with the extents (m, n, k).
INLINE void fetch(matrix a, matrix bt, long m, long n, long k, long first,
                  scalar share_a[A_SHARE][RUN], scalar share_b[B_SHARE][RUN]) {
  const int depth = (int)lesser(k - first, DEPTH);
  const int2 limit_a = (int2)((int)lesser(m, BLOCK_ROWS), depth);
  const int2 limit_b = (int2)((int)lesser(n, BLOCK_COLS), depth);
  if (is_whole(a, limit_a, BLOCK_ROWS)) {
    UNROLLED(e, A_SHARE) fetch_whole_run(a, first, e, BLOCK_ROWS, share_a[e]);
  } else {
    UNROLLED(e, A_SHARE) fetch_run(a, first, limit_a, e, BLOCK_ROWS, share_a[e]);
  }
  if (is_whole(bt, limit_b, BLOCK_COLS)) {
    UNROLLED(e, B_SHARE) fetch_whole_run(bt, first, e, BLOCK_COLS, share_b[e]);
  } else {
    UNROLLED(e, B_SHARE) fetch_run(bt, first, limit_b, e, BLOCK_COLS, share_b[e]);
  }
}

MANY_REGISTERS KERNEL gemm(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    global scalar* c_buffer, global const long* c_table, long8 c_view,
    long m, long n, long k, long lowest, long highest, scalar alpha, scalar beta, long most_work) {
  const long top = GROUP_X * BLOCK_ROWS;
  const long left = GROUP_Y * BLOCK_COLS;
  // Only the program for members that differ in size looks at their extents.
  if (!IS_VARIED) a_view.s7 = b_view.s7 = c_view.s7 = 0;
  m = rows_of(c_table, c_view, GROUP_Z, m);
  n = cols_of(c_table, c_view, GROUP_Z, n);
  k = k == 0 ? 0 : cols_of(a_table, a_view, GROUP_Z, k);
  const bool idle = IS_VARIED && (top >= m || left >= n || !work_within(m, n, k, most_work));
  if (idle) m = k = 0;
  const matrix a = from(sized_member(a_buffer, a_table, a_view, GROUP_Z, A_LAYOUT), top, 0);
  const matrix bt =
      transposed(from(sized_member(b_buffer, b_table, b_view, GROUP_Z, B_LAYOUT), 0, left));
  const matrix c = sized_member(c_buffer, c_table, c_view, GROUP_Z, GENERAL);
  local scalar slab_a[DEPTH * A_PITCH] __attribute__((aligned(16)));
  local scalar slab_b[DEPTH * B_PITCH] __attribute__((aligned(16)));
  if (left - top + BLOCK_COLS <= lowest || left - top - BLOCK_ROWS >= highest) k = 0;

  scalar sum[TILE_COLS][TILE_ROWS];
  UNROLLED(j, TILE_COLS)
    UNROLLED(i, TILE_ROWS) sum[j][i] = ZERO;
  scalar share_a[A_SHARE][RUN], share_b[B_SHARE][RUN];
  fetch(a, bt, m - top, n - left, k, 0, share_a, share_b);

  for (long first = 0; first < k; first += DEPTH) {
    UNROLLED(e, A_SHARE) publish_run(a, share_a[e], e, BLOCK_ROWS, slab_a);
    UNROLLED(e, B_SHARE) publish_run(bt, share_b[e], e, BLOCK_COLS, slab_b);
    SYNC();
    fetch(a, bt, m - top, n - left, k, first + DEPTH, share_a, share_b);
    // Small products are often shallower than a slab.
    multiply_slabs(slab_a, slab_b, IS_SMALL ? (int)lesser(k - first, DEPTH) : DEPTH, false, sum);
    SYNC();
  }

  // A load cannot pass a store, so a column's loads all come first and wait for memory together.
  UNROLLED(j, TILE_COLS) {
    const long col = left + tile_column(j);
    bool kept[TILE_ROWS];
    UNROLLED(i, TILE_ROWS) {
      const long row = top + tile_row(i);
      kept[i] = row < m && col < n && in_band(row, col, lowest, highest);
      const scalar old = kept[i] && !is_zero(beta) ? *address(c, row, col) : ZERO;
      sum[j][i] = plus_product(is_one(beta) ? old : times(beta, old), alpha, sum[j][i]);
    }
    UNROLLED(i, TILE_ROWS) {
      if (kept[i]) *address(c, top + tile_row(i), col) = sum[j][i];
    }
  }
}
