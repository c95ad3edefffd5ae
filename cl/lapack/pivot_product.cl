// The product of a factor's pivots, and their signs. A work-item takes STRETCH rows of one member.
// Powers of two are counted apart, so the product neither overflows nor underflows.

enum { EXPONENT, POSITIVE, NEGATIVE, ZEROS, TALLIES };

INLINE void multiply_by(scalar* product, int* exponent, scalar factor) {
  const real re = fabs(real_part(factor)), im = fabs(imaginary_part(factor));
  const int own = is_zero(factor) || !is_finite(factor) ? 0 : ilogb(re > im ? re : im);
  *exponent += own;
  *product = times(*product, from_parts(ldexp(real_part(factor), -own),
                                        ldexp(imaginary_part(factor), -own)));
}

// `swaps` is null if they do not change the sign, and `below` if there are no blocks of two.
MANY_REGISTERS KERNEL pivot_product(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long order, long count, long parts, long hermitian,
    global const int* swaps, long swaps_offset, long swaps_stride,
    global scalar* below, long below_offset, long below_stride,
    global scalar* products, global int* tallies) {
  FOR_EACH(at, count * parts) {
    const long member = at / parts, first = at % parts * STRETCH;
    const long n = rows_of(a_table, a_view, member, order);
    const ldl_factor f = {sized_member(a_buffer, a_table, a_view, member, GENERAL), below,
                          hermitian};
    const long own_swaps = swaps_offset + first_pivot_of(a_table, a_view, member, swaps_stride);
    const long own_below = below_offset + first_pivot_of(a_table, a_view, member, below_stride);
    scalar product = ONE;
    int exponent = 0, positive = 0, negative = 0, zeros = 0;
    for (long k = first; k < lesser(first + STRETCH, n); ++k) {
      if (below && k > 0 && !is_zero(below[own_below + greater(k - 1, 0)])) continue;
      if (swaps && swaps[own_swaps + k] != k) product = -product;
      const scalar pivot = get(f.a, k, k), lower = below && k + 1 < n ? below[own_below + k] : ZERO;
      if (is_zero(lower)) {
        multiply_by(&product, &exponent, pivot);
        positive += real_part(pivot) > 0;
        negative += real_part(pivot) < 0;
        zeros += is_zero(pivot);
        continue;
      }
      // The rule for blocks of two gives each a negative determinant.
      const long next = lesser(k + 1, n - 1);
      const pair p = pair_of(pivot, mirrored(f, lower), lower, get(f.a, next, next));
      multiply_by(&product, &exponent, p.upper);
      multiply_by(&product, &exponent, p.lower);
      multiply_by(&product, &exponent, times(p.first, p.second) - ONE);
      positive += is_finite(p.factor);
      negative += is_finite(p.factor);
    }
    products[at] = product;
    tallies[at * TALLIES + EXPONENT] = exponent;
    tallies[at * TALLIES + POSITIVE] = positive;
    tallies[at * TALLIES + NEGATIVE] = negative;
    tallies[at * TALLIES + ZEROS] = zeros;
  }
}
