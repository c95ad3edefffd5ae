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
INLINE scalar combined(scalar a, scalar b, const bool adds) {
  return adds ? a + b : from_real(larger(real_part(a), real_part(b)));
}

// The kernel has many of these loops, and would spill if they were unrolled.
INLINE scalar combined_in_local(local const scalar* terms, int count, int stride, const bool adds) {
  scalar all_so_far = terms[0];
  ROLLED
  for (int k = 1; k < count; ++k) all_so_far = combined(all_so_far, terms[k * stride], adds);
  return all_so_far;
}

INLINE scalar combined_in_group(scalar given, const bool adds, local scalar* scratch) {
#if WARPS
  const int finalists = SUB_GROUP_COUNT;
  scalar part = given;
  UNROLLED(k, 5) {
    const real im = PARTS > 1 && adds ? real_across(imaginary_part(part), 1 << k) : 0;
    part = combined(part, from_parts(real_across(real_part(part), 1 << k), im), adds);
  }
  if (LEADS_SUB_GROUP) scratch[SUB_GROUP] = part;
#else
  const int finalists = GROUP < FINALISTS ? GROUP : FINALISTS;
  scratch[ITEM] = given;
  SYNC();
  const scalar part = combined_in_local(scratch + ITEM % finalists, GROUP / finalists, finalists, adds);
  SYNC();
  scratch[ITEM] = part;
#endif
  SYNC();
  const scalar whole = combined_in_local(scratch, finalists, 1, adds);
  SYNC();
  return whole;
}

INLINE lanes sum_in_group(lanes a, local scalar* scratch) {
  return spread(combined_in_group(lanes_sum(a), true, scratch));
}
INLINE real largest_in_group(real a, local scalar* scratch) {
  return real_part(combined_in_group(from_real(a), false, scratch));
}
#endif

INLINE reals total_in_group(reals a, local scalar* scratch) {
  return lanes_real_part(sum_in_group(lanes_from_real(a), scratch));
}
