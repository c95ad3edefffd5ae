// Each lane decides for itself. A flag is 1 or 0 in each.
#define FLAG(condition) ((condition) ? (reals)1 : (reals)0)

INLINE bool is_any(reals flags) { return !all_at_most(flags, 0); }

// It keeps a NaN.
INLINE reals larger(reals a, reals b) { return a < b || b != b ? b : a; }
INLINE reals share_of(reals part, reals whole) { return part == 0 ? (reals)0 : part / whole; }

INLINE lanes lanes_if(reals flags, lanes a) { return lanes_where_equal(flags, 0, spread(ZERO), a); }
INLINE lanes lanes_negated(lanes a) { return lanes_scaled(a, -1); }
INLINE lanes lanes_plus_product(lanes c, lanes a, lanes b) {
  return lanes_minus_product(c, lanes_negated(a), b);
}

// The square of the modulus, in a unit that keeps it in range.
INLINE reals lanes_squared(lanes a, reals unit) {
  const reals re = lanes_real_part(a) * unit, im = lanes_imaginary_part(a) * unit;
  return PARTS == 1 ? re * re : re * re + im * im;
}

// a / b where the flag is set and that is finite, and otherwise zero.
INLINE lanes quotient_if(reals flags, lanes a, lanes b) {
  const lanes quotient = lanes_divide(a, b);
  return lanes_if(flags * FLAG(lanes_magnitude(quotient) < (reals)INFINITY), quotient);
}

// These give each work-item the whole group's result. A group of several has one lane.
#if GROUP == 1
INLINE lanes sum_in_group(lanes a, local scalar* scratch) { return a; }
INLINE reals largest_in_group(reals a, local scalar* scratch) { return a; }
#else
INLINE lanes sum_in_group(lanes a, local scalar* scratch) {
  return spread(group_sum(lanes_sum(a), true, scratch));
}

INLINE real largest_of_local(local const scalar* terms, int count, int stride) {
  real most = real_part(terms[0]);
  ROLLED
  for (int k = 1; k < count; ++k) most = larger(most, real_part(terms[k * stride]));
  return most;
}

INLINE real largest_in_group(real a, local scalar* scratch) {
  const int finalists = GROUP < FINALISTS ? GROUP : FINALISTS;
  scratch[ITEM] = from_real(a);
  SYNC();
  const real part = largest_of_local(scratch + ITEM % finalists, GROUP / finalists, finalists);
  SYNC();
  scratch[ITEM] = from_real(part);
  SYNC();
  const real most = largest_of_local(scratch, finalists, 1);
  SYNC();
  return most;
}
#endif

INLINE reals total_in_group(reals a, local scalar* scratch) {
  return lanes_real_part(sum_in_group(lanes_from_real(a), scratch));
}
