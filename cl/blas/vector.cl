// The vector operations that every iterative solve needs. The launch shares the elements.

// y = alpha x + beta y. A vector whose coefficient is zero is not read.
KERNEL axpby(long n, scalar alpha,
             global const scalar* x, long x_offset, long x_increment,
             scalar beta,
             global scalar* y, long y_offset, long y_increment) {
  x += x_offset;
  y += y_offset;
  FOR_EACH(i, n) {
    const scalar first = is_zero(alpha) ? ZERO : times(alpha, x[i * x_increment]);
    y[i * y_increment] = is_zero(beta) ? first : plus_product(first, beta, y[i * y_increment]);
  }
}

// A fixed pseudo-random number for each i and seed, of either sign and of size 1/2 to 1.
INLINE real noise(long i, long seed) {
  uint bits = ((uint)i + 1) * 0x9e3779b9u ^ (uint)seed * 0x68e31da5u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
  bits ^= bits >> 16;
  const real size = (real)(0x800000 + (bits >> 9)) / 0x1000000;
  return bits & 0x100 ? -size : size;
}

// y = x with each element multiplied by `centre` plus `width` times noise. A null x means ones.
KERNEL scramble(long n, long seed, scalar centre, scalar width,
                global const scalar* x, long x_offset, long x_increment,
                global scalar* y) {
  FOR_EACH(i, n) {
    const real factor = real_part(centre) + real_part(width) * noise(i, seed);
    y[i] = x ? x[x_offset + i * x_increment] * factor : from_real(factor);
  }
}
