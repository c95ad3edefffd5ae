// The size of each column's part in a band: the sum of its moduli or, with `largest`, the greatest.
// A group owns BLOCK_COLS columns. With `add`, the result is combined with what `sizes` holds.

// NaN wins either way.
INLINE real combined(real a, real b, bool largest) {
  return !largest ? a + b : a > b || a != a ? a : b;
}

// The imaginary parts of a Hermitian matrix's diagonal do not count.
INLINE real size_at(matrix a, long i, long j, bool hermitian) {
  return hermitian && i == j ? fabs(real_part(get(a, i, j))) : modulus(get(a, i, j));
}

// Each column is dealt out to SLICES work-items, placed so that neighbours read neighbouring
// memory.
enum { SLICES = CPU_SHAPE ? 1 : GROUP / BLOCK_COLS };

KERNEL lange(global scalar* a_buffer, global const long* a_table, long8 a_view,
             long rows, long cols, long lowest, long highest, long largest, long hermitian,
             long add, global real* sizes) {
  const matrix a = open_a(a_buffer, a_table, a_view);
  local real parts[BLOCK_COLS][SLICES];
  const long left = GROUP_X * BLOCK_COLS;
  const long width = lesser(cols - left, BLOCK_COLS);

  if (CPU_SHAPE && a.layout == ROW_MAJOR) {
    for (long j = 0; j < width; ++j) parts[j][0] = 0;
    for (long i = 0; i < rows; ++i) {
      for (long j = greater(i + lowest - left, 0); j < lesser(i + highest + 1 - left, width); ++j)
        parts[j][0] = combined(parts[j][0], size_at(a, i, left + j, hermitian), largest);
    }
  } else {
    FOR_TILE(slice, j, SLICES, BLOCK_COLS, A_LAYOUT) {
      const long last = j < width ? lesser(left + j - lowest + 1, rows) : 0;
      real size = 0;
      for (long i = greater(left + j - highest, 0) + slice; i < last; i += SLICES)
        size = combined(size, size_at(a, i, left + j, hermitian), largest);
      parts[j][slice] = size;
    }
  }
  SYNC();

  FOR_GROUP(j, 0, width) {
    real size = add ? sizes[left + j] : 0;
    for (int slice = 0; slice < SLICES; ++slice) size = combined(size, parts[j][slice], largest);
    sizes[left + j] = size;
  }
}
