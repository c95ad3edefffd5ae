// The copy of a matrix that solutions are refined against, with both triangles and sorted rows.

// Value e is the sum of the given ones at sources[starts[e]] and on, or without `starts` the one at
// sources[e]. -1 - k stands for the mirror image of value k.
KERNEL collect_values(long count, global const int* starts, global const int* sources,
                      global const scalar* given, long offset, long hermitian,
                      global scalar* values) {
  if (is_extra_item()) return;
  FOR_EACH(e, count) {
    scalar sum = ZERO;
    for (long k = starts ? starts[e] : e; k < (starts ? starts[e + 1] : e + 1); ++k) {
      const scalar term = given[offset + (sources[k] < 0 ? ~sources[k] : sources[k])];
      sum += hermitian && sources[k] < 0 ? conjugate(term) : term;
    }
    values[e] = sum;
  }
}

INLINE void raise_to(int* most, real size) {
  const int bits = leading_bits(size) & INT_MAX;
  *most = bits > *most ? bits : *most;
}

// These two take a column for each GROUP_Y. `found` has WORDS for each, which start from zero and
// get the leading bits of maxima.
KERNEL measure_unknowns(long n, global scalar* x_buffer, global const long* x_table, long8 x_view,
                        global const int* places, global const real* scales, long first_scale,
                        global int* found) {
  if (is_extra_item()) return;
  const matrix x = open_any(x_buffer, x_table, x_view);
  int plain = 0, in_scale = 0;
  FOR_EACH(i, n) {
    const real size = magnitude(get(x, i, GROUP_Y));
    raise_to(&plain, size);
    raise_to(&in_scale, size / scales[first_scale + places[i]]);
  }
  atomic_max(found + WORDS * GROUP_Y + UNKNOWN, plain);
  atomic_max(found + WORDS * GROUP_Y + SCALED_UNKNOWN, in_scale);
}

// R = B - A X, and R may be B. A row's terms may all be noise, where x should be zero. So in the
// relaxed error, a row whose terms are far smaller than its entries and x could make them is judged
// by those, as Arioli, Demmel and Duff propose. It must be so both before and after scaling.
KERNEL measure_residual(long n, global const int* offsets, global const int* columns,
                        global const scalar* values, long conjugated,
                        global scalar* b_buffer, global const long* b_table, long8 b_view,
                        global scalar* x_buffer, global const long* x_table, long8 x_view,
                        global scalar* r_buffer, global const long* r_table, long8 r_view,
                        global const int* places, global const real* scales, long first_scale,
                        global int* found) {
  if (is_extra_item()) return;
  const matrix b = open_any(b_buffer, b_table, b_view), x = open_any(x_buffer, x_table, x_view);
  const long j = GROUP_Y;
  global int* own = found + WORDS * j;
  const real faint = sqrt(REAL_EPSILON);
  const real largest = from_leading_bits(own[UNKNOWN]);
  const real largest_scaled = from_leading_bits(own[SCALED_UNKNOWN]);
  int strict = 0, relaxed = 0, residual = 0, wanted = 0;
  FOR_EACH(i, n) {
    scalar r = get(b, i, j);
    const real given = magnitude(r), scale = scales[first_scale + places[i]];
    real size = given, norm = 0;
    for (int e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
      const scalar entry = conjugated ? conjugate(values[e]) : values[e];
      const scalar term = times(entry, get(x, columns[e], j));
      r -= term;
      size += magnitude(term);
      norm += magnitude(entry);
    }
    put(open_any(r_buffer, r_table, r_view), i, j, r);
    const real plain = norm * largest, in_scale = largest_scaled / scale;
    const real possible = plain < in_scale ? plain : in_scale;
    raise_to(&strict, magnitude(r) / at_least_tiny(size));
    raise_to(&relaxed, magnitude(r) / at_least_tiny(size < faint * possible ? possible : size));
    raise_to(&residual, magnitude(r) * scale);
    raise_to(&wanted, given * scale);
  }
  atomic_max(own + STRICT_ERROR, strict);
  atomic_max(own + RELAXED_ERROR, relaxed);
  atomic_max(own + RESIDUAL, residual);
  atomic_max(own + RIGHT_HAND_SIDE, wanted);
}
