// The sums of compensated.cl in each lane of a vector, with the sizes of their terms.

typedef struct {
  reals high, low;
} pairs;

typedef struct {
  pairs re, im;
  reals size;
} lane_sums;

INLINE void clear_sums(lane_sums* sums) {
  sums->re.high = sums->re.low = sums->im.high = sums->im.low = sums->size = (reals)0;
}

INLINE real lane_of(reals a, int lane) {
  real each[LANES];
  *(unaligned_reals*)each = a;
  return each[lane];
}

INLINE reals fused_reals(reals a, reals x, reals c) {
  real each[LANES];
  UNROLLED(lane, LANES) each[lane] = FUSED(lane_of(a, lane), lane_of(x, lane), lane_of(c, lane));
  return *(unaligned_reals*)each;
}

INLINE void add_exactly(pairs* sum, reals term, reals term_low) {
  const reals high = sum->high + term, from_term = high - sum->high;
  sum->low += term_low + ((sum->high - (high - from_term)) + (term - from_term));
  sum->high = high;
}

INLINE void add_multiples(pairs* sum, reals a, reals x) {
  const reals term = fused_reals(a, x, (reals)0);
  add_exactly(sum, term, fused_reals(a, x, -term));
}

// Unless it is to be `exact`, this only adds to the sizes.
INLINE void subtract_terms(lane_sums* sums, lanes a, lanes x, bool exact) {
  sums->size += lanes_magnitude(a) * lanes_magnitude(x);
  if (!exact) return;
  add_multiples(&sums->re, -lanes_real_part(a), lanes_real_part(x));
  if (PARTS == 1) return;
  add_multiples(&sums->re, lanes_imaginary_part(a), lanes_imaginary_part(x));
  add_multiples(&sums->im, -lanes_real_part(a), lanes_imaginary_part(x));
  add_multiples(&sums->im, -lanes_imaginary_part(a), lanes_real_part(x));
}

INLINE pair sum_in_lane(const lane_sums* sums, int lane) {
  return pair_of(from_parts(lane_of(sums->re.high, lane), lane_of(sums->im.high, lane)),
                 from_parts(lane_of(sums->re.low, lane), lane_of(sums->im.low, lane)));
}

INLINE lanes rounded_plus(lane_sums* sums, lanes term) {
  add_exactly(&sums->re, lanes_real_part(term), (reals)0);
  const lanes re = lanes_from_real(sums->re.high + sums->re.low);
  if (PARTS == 1) return re;
  add_exactly(&sums->im, lanes_imaginary_part(term), (reals)0);
  return lanes_minus_product(re, lanes_from_real(sums->im.high + sums->im.low),
                             spread(from_parts(0, -1)));
}
