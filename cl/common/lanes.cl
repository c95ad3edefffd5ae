// `lanes` holds LANES scalars from one column, for one instruction to work on. Complex ones keep
// their real and imaginary parts in separate registers, so products need no shuffles.

#if LANES == 1
#define ANY(test) (test)
#else
#define ANY(test) any(test)
#endif

#if COMPLEX

typedef struct {
  reals re, im;
} lanes;

INLINE lanes lanes_of(reals re, reals im) {
  const lanes result = {re, im};
  return result;
}
// Applies a rearrangement to both parts.
#define BOTH(operation, a) lanes_of(operation((a).re), operation((a).im))
#define BOTH2(operation, a, b) lanes_of(operation((a).re, (b).re), operation((a).im, (b).im))

INLINE lanes spread(scalar a) { return lanes_of((reals)a.x, (reals)a.y); }
INLINE lanes lanes_conjugate(lanes a) { return lanes_of(a.re, -a.im); }
INLINE reals lanes_magnitude(lanes a) { return fabs(a.re) + fabs(a.im); }
INLINE lanes lanes_plus(lanes a, lanes b) { return lanes_of(a.re + b.re, a.im + b.im); }
INLINE lanes lanes_minus_product(lanes c, lanes a, lanes b) {
  return lanes_of(c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re);
}
// Scaled like over() in complex.cl.
INLINE lanes lanes_over(lanes a, lanes b) {
  const reals size = fabs(b.re) > fabs(b.im) ? fabs(b.re) : fabs(b.im);
  const reals re = b.re / size, im = b.im / size;
  const reals square = re * re + im * im;
  const lanes turned = lanes_minus_product(spread(ZERO), a, lanes_of(-re / square, im / square));
  return lanes_of(turned.re / size, turned.im / size);
}
INLINE reals lanes_real_part(lanes a) { return a.re; }
INLINE lanes lanes_from_real(reals a) { return lanes_of(a, (reals)0); }

#define UNZIP(memory) lanes_of(EVENS((memory)[0], (memory)[1]), ODDS((memory)[0], (memory)[1]))
#define ZIP(memory, a) ((memory)[0] = ZIP_LOW((a).re, (a).im), (memory)[1] = ZIP_HIGH((a).re, (a).im))

#else

typedef reals lanes;

#define BOTH(operation, a) operation(a)
#define BOTH2(operation, a, b) operation(a, b)

INLINE lanes spread(scalar a) { return (lanes)a; }
INLINE lanes lanes_conjugate(lanes a) { return a; }
INLINE reals lanes_magnitude(lanes a) { return fabs(a); }
INLINE lanes lanes_plus(lanes a, lanes b) { return a + b; }
INLINE lanes lanes_minus_product(lanes c, lanes a, lanes b) { return c - a * b; }
INLINE lanes lanes_over(lanes a, lanes b) { return a / b; }
INLINE reals lanes_real_part(lanes a) { return a; }
INLINE lanes lanes_from_real(reals a) { return a; }

#define UNZIP(memory) ((memory)[0])
#define ZIP(memory, a) ((memory)[0] = (a))

#endif

INLINE lanes load_adjacent(global const scalar* p) {
  return UNZIP((global const unaligned_reals*)p);
}
INLINE void store_adjacent(global scalar* p, lanes value) { ZIP((global unaligned_reals*)p, value); }

// Rows i to i + LANES of column j, of which only the first `count` need exist. The rest are zero.
INLINE lanes get_lanes(matrix a, long i, long j, long count) {
  global const scalar* p = address(a, i, j);
  lanes value;
  if (a.layout != COLUMN_MAJOR || count < LANES) {
    scalar each[LANES];
    for (int lane = 0; lane < LANES; ++lane)
      each[lane] = lane < count ? p[lane * a.row_stride] : ZERO;
    value = UNZIP((const unaligned_reals*)each);
  } else if (a.row_stride > 0) {
    value = load_adjacent(p);
  } else {
    value = load_adjacent(p - (LANES - 1));
    value = BOTH(REVERSED, value);
  }
  return a.conjugated ? lanes_conjugate(value) : value;
}

INLINE void put_lanes(matrix a, long i, long j, long count, lanes seen) {
  global scalar* p = address(a, i, j);
  const lanes value = a.conjugated ? lanes_conjugate(seen) : seen;
  if (a.layout != COLUMN_MAJOR || count < LANES) {
    scalar each[LANES];
    ZIP((unaligned_reals*)each, value);
    for (int lane = 0; lane < lesser(count, LANES); ++lane) p[lane * a.row_stride] = each[lane];
  } else if (a.row_stride > 0) {
    store_adjacent(p, value);
  } else {
    store_adjacent(p - (LANES - 1), BOTH(REVERSED, value));
  }
}

INLINE scalar lanes_sum(lanes value) {
  scalar each[LANES];
  ZIP((unaligned_reals*)each, value);
  scalar sum = ZERO;
  UNROLLED(lane, LANES) sum += each[lane];
  return sum;
}

// Transposes a square by log2(LANES) perfect shuffles.
INLINE void transpose_square(lanes square[LANES]) {
#pragma unroll
  for (int stage = 1; stage < LANES; stage *= 2) {
    lanes next[LANES];
    UNROLLED(k, LANES / 2) {
      next[k] = BOTH2(EVENS, square[2 * k], square[2 * k + 1]);
      next[k + LANES / 2] = BOTH2(ODDS, square[2 * k], square[2 * k + 1]);
    }
    UNROLLED(k, LANES) square[k] = next[k];
  }
}
