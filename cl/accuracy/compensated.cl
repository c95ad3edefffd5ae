// Sums of products in twice the working precision: Ogita, Rump and Oishi's Dot2. Each product goes
// through a fused multiply-add, so no compiler can merge it with the sum that follows.

// The number is high + low.
typedef struct {
  scalar high, low;
} pair;

INLINE pair pair_of(scalar high, scalar low) {
  const pair made = {high, low};
  return made;
}

// Knuth's two-sum, whose rounding error goes to the low part.
INLINE pair plus_exactly(pair sum, scalar term) {
  const scalar high = sum.high + term, from_term = high - sum.high;
  return pair_of(high, sum.low + ((sum.high - (high - from_term)) + (term - from_term)));
}

INLINE pair plus_pair(pair sum, pair term) {
  return plus_exactly(pair_of(sum.high, sum.low + term.low), term.high);
}

// OpenCL's own fma() is a library call on PoCL.
#if defined(__clang__) && (defined(__FMA__) || defined(__aarch64__))
#define FUSED(a, b, c) \
  (sizeof(real) == 4 ? __builtin_fmaf(a, b, c) : (real)__builtin_fma(a, b, c))
#else
#define FUSED(a, b, c) (fma(a, b, c))
#endif

INLINE scalar fused(real a, scalar x, scalar c) {
  return from_parts(FUSED(a, real_part(x), real_part(c)),
                    PARTS > 1 ? FUSED(a, imaginary_part(x), imaginary_part(c)) : 0);
}

INLINE pair plus_multiple(pair sum, real a, scalar x) {
  const scalar product = fused(a, x, ZERO);
  return plus_exactly(pair_of(sum.high, sum.low + fused(a, x, -product)), product);
}

// sum - a x
INLINE pair minus_exact_product(pair sum, scalar a, scalar x) {
  const pair partly = plus_multiple(sum, -real_part(a), x);
  if (PARTS == 1) return partly;
  return plus_multiple(partly, imaginary_part(a), from_parts(imaginary_part(x), -real_part(x)));
}
