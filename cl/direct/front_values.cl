// Takes a matrix's values to the entries that fronts are assembled from. List k holds those of one
// side of column k / sides. An entry has its `other` index, and a `source` among the values, where
// -1 - e stands for the mirror image of value e.
//
// The scales are those of the rows and then, if there are two sides, of the columns. They start
// from the analysis's, and one sweep of Ruiz's method fits them to the values of the moment.
//
// The lines of a Schur complement, from `first_kept` on, do not count for the others. They are
// scaled well down, so that they seldom fail a pivot that suits the leading block.

INLINE int exponent_of(real size) { return leading_bits(size) >> LEADING_FRACTION_BITS; }
INLINE real power_of_two(int exponent) {
  return from_leading_bits((exponent + EXPONENT_BIAS) << LEADING_FRACTION_BITS);
}

// `largest` starts from zero, and gets the biased exponent of each line's largest entry.
KERNEL measure_entries(long n, long first_kept, long sides, global const int* starts,
                       global const int* others,
                       global const int* sources, global const scalar* values, long offset,
                       global const real* base, global int* largest) {
  FOR_EACH(j, n)
    for (int side = 0; side < sides; ++side) {
      const long own = (sides - 1 - side) * n + j;
      int most = 0;
      for (int e = starts[j * sides + side], end = starts[j * sides + side + 1]; e < end; ++e) {
        const long other = side * n + others[e];
        const scalar value = values[offset + (sources[e] < 0 ? ~sources[e] : sources[e])];
        const int exponent = exponent_of(magnitude(value * (base[own] * base[other])));
        const int size = j < first_kept || exponent == 0 ? exponent : (exponent + EXPONENT_BIAS) >> 1;
        if (others[e] < (int)first_kept) most = size > most ? size : most;
        if (!CPU_SHAPE || PEEK(largest + other) < size) atomic_max(largest + other, size);
      }
      atomic_max(largest + own, most);
    }
}

// It also resets `largest` and the tallies.
KERNEL fit_scales(long n, long first_kept, long sides, global const real* base,
                  global int* largest, global real* scales, global uint* tallies) {
  FOR_EACH(i, sides * n) {
    const int over = largest[i] == 0 ? 0 : largest[i] - EXPONENT_BIAS;
    const int excess = (i < n ? i : i - n) < first_kept ? over >> 1 : over + 6;
    const int wanted = exponent_of(base[i]) - EXPONENT_BIAS - excess, widest = EXPONENT_BIAS / 2;
    scales[i] = power_of_two(wanted < -widest ? -widest : wanted > widest ? widest : wanted);
    largest[i] = 0;
    if (i == 0) UNROLLED(k, TALLIES) tallies[k] = k <= FIRST_UNSTABLE ? UINT_MAX : 0;
  }
}

KERNEL scale_entries(long n, long sides, global const int* starts, global const int* others,
                     global const int* sources, global const scalar* values, long offset,
                     global const real* scales, long hermitian, scalar diagonal_factor,
                     global stored* entries) {
  FOR_EACH(j, n)
    for (int side = 0; side < sides; ++side) {
      const real own = scales[(sides - 1 - side) * n + j];
      for (int e = starts[j * sides + side], end = starts[j * sides + side + 1]; e < end; ++e) {
        const scalar value = values[offset + (sources[e] < 0 ? ~sources[e] : sources[e])] *
                             (own * scales[side * n + others[e]]);
        entries[e] = narrowed(others[e] == j                ? value * real_part(diagonal_factor)
                              : hermitian && sources[e] < 0 ? conjugate(value)
                                                            : value);
      }
    }
}
