// Takes a matrix's values to the entries that fronts are assembled from. List k holds those of one
// side of column k / sides. An entry has its `other` index, and a `source` among the values, where
// -1 - e stands for the mirror image of value e.
//
// The scales are those of the rows and then, if there are two sides, of the columns. They start
// from the analysis's, and one sweep of Ruiz's method fits them to the values of the moment.

INLINE int exponent_of(real size) { return leading_bits(size) >> LEADING_FRACTION_BITS; }
INLINE real power_of_two(int exponent) {
  return from_leading_bits((exponent + EXPONENT_BIAS) << LEADING_FRACTION_BITS);
}

// `largest` starts from zero, and gets the biased exponent of each line's largest entry.
KERNEL measure_entries(long n, long sides, global const int* starts, global const int* others,
                       global const int* sources, global const scalar* values, long offset,
                       global const real* base, global int* largest) {
  if (is_extra_item()) return;
  FOR_EACH(j, n)
    for (int side = 0; side < sides; ++side) {
      const long own = (sides - 1 - side) * n + j;
      int most = 0;
      for (int e = starts[j * sides + side], end = starts[j * sides + side + 1]; e < end; ++e) {
        const long other = side * n + others[e];
        const scalar value = values[offset + (sources[e] < 0 ? ~sources[e] : sources[e])];
        const int size = exponent_of(magnitude(value * (base[own] * base[other])));
        most = size > most ? size : most;
        atomic_max(largest + other, size);
      }
      atomic_max(largest + own, most);
    }
}

// It also resets `largest` and the tallies.
KERNEL fit_scales(long count, global const real* base, global int* largest, global real* scales,
                  global uint* tallies) {
  if (is_extra_item()) return;
  FOR_EACH(i, count) {
    const int excess = largest[i] == 0 ? 0 : (largest[i] - EXPONENT_BIAS) >> 1;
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
  if (is_extra_item()) return;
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
