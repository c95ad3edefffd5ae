// The trial vectors of the condition estimate, with entries of about `size`. The launch shares the
// elements.

// Every entry is `size`, or with `alternate` they change sign and grow to twice that.
KERNEL fill_trial(long n, scalar size, long alternate, global scalar* x) {
  FOR_EACH(i, n) {
    const real growth = 1 + (real)i / (real)greater(n - 1, 1);
    x[i] = !alternate ? size : size * (i % 2 == 0 ? growth : -growth);
  }
}

// Only the entry in `*row` is not zero.
KERNEL fill_unit(long n, scalar size, global const int* row, global scalar* x) {
  FOR_EACH(i, n) x[i] = i == *row ? size : ZERO;
}

// Each entry keeps only its direction.
KERNEL keep_signs(long n, scalar size, global scalar* x) {
  FOR_EACH(i, n) {
    const real radius = modulus(x[i]);
    x[i] = radius >= REAL_MIN ? x[i] / radius * real_part(size) : size;
  }
}
