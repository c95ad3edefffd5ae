// The product of two slabs in local memory. A slab is DEPTH columns of BLOCK_ROWS rows of A, or of
// BLOCK_COLS rows of B's transpose. Its columns are padded against bank conflicts. A work-item keeps
// TILE_ROWS by TILE_COLS of the sums in registers.
enum {
  ITEMS_DOWN = BLOCK_ROWS / TILE_ROWS,
  ITEMS_ACROSS = BLOCK_COLS / TILE_COLS,
  A_PITCH = BLOCK_ROWS + PADDING,
  B_PITCH = BLOCK_COLS + PADDING,
};

// The r-th row or column of a work-item's tile. They come in runs that one access can read.
INLINE int owned(int r, int item, const int items) {
  return (r / RUN * items + item) * RUN + r % RUN;
}

// In matrix_units.cl a warp shares each instruction, with its work-items 8 down and 4 across.
#define MATRIX_UNITS (NVIDIA_ARCH == 9 && SUITS_MATRIX_UNITS)
#if MATRIX_UNITS
#define DOWN (ITEM / 4 % ITEMS_DOWN)
#define ACROSS (ITEM / 4 / ITEMS_DOWN * 4 + ITEM % 4)
#else
#define DOWN (ITEM % ITEMS_DOWN)
#define ACROSS (ITEM / ITEMS_DOWN)
#endif
INLINE int tile_row(int i) { return owned(i, DOWN, ITEMS_DOWN); }
INLINE int tile_column(int j) { return owned(j, ACROSS, ITEMS_ACROSS); }

#if !MATRIX_UNITS
// Adds the first `terms`, after which the slabs hold zeros. The whole group must call this, and the
// sums of a work-item that `is_idle` may stay as they are.
INLINE void multiply_slabs(local const scalar* slab_a, local const scalar* slab_b, int terms,
                           bool is_idle, scalar sum[TILE_COLS][TILE_ROWS]) {
#pragma unroll 2
  for (int term = 0; term < (is_idle ? 0 : terms); ++term) {
    scalar column[TILE_ROWS];
    UNROLLED(i, TILE_ROWS) column[i] = slab_a[term * A_PITCH + tile_row(i)];
    UNROLLED(j, TILE_COLS) {
      const scalar factor = slab_b[term * B_PITCH + tile_column(j)];
      UNROLLED(i, TILE_ROWS) sum[j][i] = plus_product(sum[j][i], column[i], factor);
    }
  }
}
#endif
