// The residual of each row as a fraction of that row's size, |A| |x| + |b|. Scaling the rows or
// the unknowns does not change these fractions. The launch shares the rows.

// y = |A| |x| for a column-major n by n matrix. A work-item keeps its rows through all the columns.
KERNEL multiply_dense_moduli(long n, global const scalar* a, MATRIX(x), global scalar* y) {
  OPEN_VECTOR(x, GENERAL);
  for (long j = 0; j < n; ++j) {
    const real size = at_least_tiny(magnitude(x[j * x_stride]));
    FOR_EACH(i, n) y[i] = (j == 0 ? ZERO : y[i]) + from_real(magnitude(a[i + j * n]) * size);
  }
}

// y = the greater of |x| and y, or with `first` just |x|.
KERNEL keep_greater(long n, long first, global const scalar* x, global scalar* y) {
  FOR_EACH(i, n) {
    const real size = magnitude(x[i]);
    y[i] = first || size > real_part(y[i]) ? from_real(size) : y[i];
  }
}

// `products` is |A| |x|. A row counts as no smaller than its floor, if there are floors. The sums
// are of the squared fractions of r; those of b; the rows where r's is above `limit`; and the rows
// where b's is below `limit` without being zero.
KERNEL sum_row_errors(long n, global const scalar* r, global const scalar* products, MATRIX(b),
                      global const real* floors, scalar limit, global scalar* parts) {
  OPEN_VECTOR(b, GENERAL);
  local scalar room[GROUP];
  real of_r = 0, of_b = 0, above = 0, below = 0;
  FOR_EACH(i, n) {
    const real right = modulus(b[i * b_stride]);
    const real own = real_part(products[i]) + right + REAL_MIN;
    const real size = floors && floors[i] > own ? floors[i] : own;
    const real error = modulus(r[i]) / size, share = right / size;
    of_r += error * error;
    of_b += share * share;
    above += error > real_part(limit) ? 1 : 0;
    below += right > 0 && share < real_part(limit) ? 1 : 0;
  }
  const real sums[4] = {of_r, of_b, above, below};
  UNROLLED(k, 4) {
    const scalar part = team_sum(from_real(sums[k]), GROUP, room);
    if (ITEM == 0) parts[k * GROUPS + GROUP_X] = part;
  }
}
