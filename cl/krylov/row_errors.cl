// The residual of each row as a fraction of that row's size, |A| |x| + |b|. Scaling the rows or
// the unknowns does not change these fractions. The launch shares the rows.
//
// `products` is |A| |x|. A row counts as no smaller than its floor, if there are floors. The sums
// are of the squared fractions of r; those of b; the rows where r's is above `limit`; and the rows
// where b's is below `limit` without being zero.
KERNEL sum_row_errors(long n, global const scalar* r, global const scalar* products,
                      global const scalar* b, long b_offset, long b_increment,
                      global const real* floors, scalar limit, global scalar* partial_sums) {
  if (is_extra_item()) return;
  local scalar scratch[GROUP];
  real of_r = 0, of_b = 0, above = 0, below = 0;
  FOR_EACH(i, n) {
    const real right = modulus(b[b_offset + i * b_increment]);
    const real own = real_part(products[i]) + right + REAL_MIN;
    const real size = floors && floors[i] > own ? floors[i] : own;
    const real error = modulus(r[i]) / size, share = right / size;
    of_r += error * error;
    of_b += share * share;
    above += error > real_part(limit) ? 1 : 0;
    below += right > 0 && share < real_part(limit) ? 1 : 0;
  }
  const real sums[4] = {of_r, of_b, above, below};
  UNROLLED(k, 4) store_partial_sum(from_real(sums[k]), k, partial_sums, scratch);
}
