// The product of slabs.cl on the matrix units of NVIDIA's Hopper. They compute in IEEE double
// precision, at twice the rate of its other units.
#if MATRIX_UNITS
// Adds four terms to two rows and two columns of each work-item's tile. Each of the four work-items
// across gives one term: for its two rows, and for one of the warp's eight columns.
INLINE double4 plus_four_terms(double4 c, double upper, double lower, double b) {
  double c0 = c.s0, c1 = c.s1, c2 = c.s2, c3 = c.s3;
  __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
                   " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                   : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
                   : "d"(upper), "d"(lower), "d"(b));
  return (double4)(c0, c1, c2, c3);
}

// The same for scalars, in rows i and i + 1 of two columns of the tile.
INLINE void add_four_terms(scalar* left, scalar* right, const scalar* a, scalar b) {
#define PART_OF_TILE(part) (double4)(part(left[0]), part(right[0]), part(left[1]), part(right[1]))
  double4 re = PART_OF_TILE(real_part), im = PART_OF_TILE(imaginary_part);
  re = plus_four_terms(re, real_part(a[0]), real_part(a[1]), real_part(b));
  if (PARTS > 1) {
    im = plus_four_terms(im, real_part(a[0]), real_part(a[1]), imaginary_part(b));
    re = plus_four_terms(re, imaginary_part(a[0]), imaginary_part(a[1]), -imaginary_part(b));
    im = plus_four_terms(im, imaginary_part(a[0]), imaginary_part(a[1]), real_part(b));
  }
  left[0] = from_parts(re.s0, im.s0);
  right[0] = from_parts(re.s1, im.s1);
  left[1] = from_parts(re.s2, im.s2);
  right[1] = from_parts(re.s3, im.s3);
}

INLINE void multiply_slabs(local const scalar* slab_a, local const scalar* slab_b, int terms,
                           bool is_idle, scalar sum[TILE_COLS][TILE_ROWS]) {
  const int given = ITEM / 4 % 8;
  UNROLLED(four, DEPTH / 4) {
    if (4 * four >= terms) break;
    const int term = 4 * four + ITEM % 4;
    scalar column[TILE_ROWS];
    UNROLLED(i, TILE_ROWS) column[i] = slab_a[term * A_PITCH + tile_row(i)];
    UNROLLED(j, TILE_COLS / 2) {
      const int place = owned(2 * j + given % 2, ACROSS - ITEM % 4 + given / 2, ITEMS_ACROSS);
      const scalar factor = slab_b[term * B_PITCH + place];
      UNROLLED(i, TILE_ROWS / 2)
        add_four_terms(sum[2 * j] + 2 * i, sum[2 * j + 1] + 2 * i, column + 2 * i, factor);
    }
  }
}
#endif
