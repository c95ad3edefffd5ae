// Arithmetic on pairs of floats, whose sum has about 48 bits (Dekker; Joldes, Muller and Popescu).
// An array of pairs is two arrays. No result depends on whether the compiler fuses a product with a
// sum, or on a driver's `fma`.

typedef struct {
  real high, low;
} pair;

INLINE pair pair_of(real high, real low) {
  const pair made = {high, low};
  return made;
}

INLINE pair exact_sum(real a, real b) {
  const real sum = a + b, from_b = sum - a;
  return pair_of(sum, (a - (sum - from_b)) + (b - from_b));
}

INLINE pair pair_sum(pair a, pair b) {
  const pair highs = exact_sum(a.high, b.high), lows = exact_sum(a.low, b.low);
  const pair most = exact_sum(highs.high, highs.low + lows.high);
  return exact_sum(most.high, most.low + lows.low);
}

// The leading twelve bits. Products of two such halves are exact.
INLINE real upper_half(real a) { return as_float(as_uint(a) & 0xfffff000u); }

INLINE pair pair_product(pair a, pair b) {
  const real a1 = upper_half(a.high), a2 = a.high - a1;
  const real b1 = upper_half(b.high), b2 = b.high - b1;
  const pair middle = exact_sum(a1 * b2, a2 * b1);
  const pair most = exact_sum(a1 * b1, middle.high);
  const real rest = a2 * b2 + (a.high * b.low + a.low * b.high);
  return pair_of(most.high, most.low + (middle.low + rest));
}

INLINE pair negated(pair a) { return pair_of(-a.high, -a.low); }

INLINE pair real_pair(scalar high, scalar low) { return pair_of(real_part(high), real_part(low)); }
INLINE pair imaginary_pair(scalar high, scalar low) {
  return pair_of(imaginary_part(high), imaginary_part(low));
}

// r = b - A x, rounded only at the end. The launch shares the rows.
KERNEL paired_residual(long rows, global const int* offsets, global const int* columns,
                       global const scalar* a_high, global const scalar* a_low,
                       global const scalar* x_high, global const scalar* x_low,
                       global const scalar* b_high, global const scalar* b_low, global scalar* r) {
  if (is_extra_item()) return;
  FOR_EACH(i, rows) {
    pair re = real_pair(b_high[i], b_low[i]), im = imaginary_pair(b_high[i], b_low[i]);
    for (int e = offsets[i]; e < offsets[i + 1]; ++e) {
      const int j = columns[e];
      const pair a_re = real_pair(a_high[e], a_low[e]), x_re = real_pair(x_high[j], x_low[j]);
      re = pair_sum(re, negated(pair_product(a_re, x_re)));
      if (PARTS == 1) continue;
      const pair a_im = imaginary_pair(a_high[e], a_low[e]);
      const pair x_im = imaginary_pair(x_high[j], x_low[j]);
      re = pair_sum(re, pair_product(a_im, x_im));
      im = pair_sum(im, negated(pair_sum(pair_product(a_re, x_im), pair_product(a_im, x_re))));
    }
    r[i] = from_parts(re.high, im.high);
  }
}

// x += scale * d, where the scale is a power of two.
KERNEL paired_update(long rows, scalar scale, global const scalar* d, global scalar* x_high,
                     global scalar* x_low) {
  if (is_extra_item()) return;
  FOR_EACH(i, rows) {
    const scalar change = real_part(scale) * d[i];
    const pair re = pair_sum(real_pair(x_high[i], x_low[i]), real_pair(change, ZERO));
    const pair im = pair_sum(imaginary_pair(x_high[i], x_low[i]), imaginary_pair(change, ZERO));
    x_high[i] = from_parts(re.high, im.high);
    x_low[i] = from_parts(re.low, im.low);
  }
}
