// Blocks are column-major.
enum { AREA = BLOCK * BLOCK };

// Inverts a block in place by Gauss-Jordan elimination, and gives its pivots. Unless it is
// `definite`, each is the entry of its column that is largest beside the rest of its row. A pivot
// that is not usable is left for the status to find.
INLINE void invert_block(global scalar* block, global scalar* pivots, bool definite) {
  // Three bits for each pivot's row.
  int chosen = 0;
  ROLLED
  for (int k = 0; k < BLOCK; ++k) {
    int best = k;
    real most = 0;
    ROLLED
    for (int r = k; r < BLOCK && !definite; ++r) {
      real size = 0;
      UNROLLED(c, BLOCK) size += c >= k ? magnitude(block[r + c * BLOCK]) : 0;
      const real share = magnitude(block[r + k * BLOCK]) / size;
      best = share > most ? r : best;
      most = share > most ? share : most;
    }
    chosen |= best << 3 * k;
    const scalar found = block[best + k * BLOCK];
    const scalar pivot = pivots[k] = definite ? from_real(real_part(found)) : found;
    scalar row[BLOCK];
    UNROLLED(c, BLOCK) {
      row[c] = divide(c == k ? ONE : block[best + c * BLOCK], pivot);
      block[best + c * BLOCK] = block[k + c * BLOCK];
    }
    ROLLED
    for (int r = 0; r < BLOCK; ++r) {
      const scalar factor = block[r + k * BLOCK];
      block[r + k * BLOCK] = ZERO;
      UNROLLED(c, BLOCK)
        block[r + c * BLOCK] =
            r == k ? row[c] : minus_product(block[r + c * BLOCK], factor, row[c]);
    }
  }
  ROLLED
  for (int k = BLOCK - 1; k >= 0; --k) {
    const int other = chosen >> 3 * k & 7;
    UNROLLED(r, BLOCK) {
      const scalar held = block[r + k * BLOCK];
      block[r + k * BLOCK] = block[r + other * BLOCK];
      block[r + other * BLOCK] = held;
    }
  }
}

// y = the block times x, where y may be x.
INLINE void apply_block(global const scalar* block, global const scalar* x, global scalar* y) {
  scalar sums[BLOCK];
  UNROLLED(r, BLOCK) sums[r] = ZERO;
#if CPU_SHAPE
#pragma unroll
#else
  // A whole block would not fit in a GPU's registers.
  ROLLED
#endif
  for (int c = 0; c < BLOCK; ++c)
    UNROLLED(r, BLOCK) sums[r] = plus_product(sums[r], block[r + c * BLOCK], x[c]);
  UNROLLED(r, BLOCK) y[r] = sums[r];
}
