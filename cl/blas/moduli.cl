// Operations on the moduli of vectors and dense matrices. The launch shares the rows.

// y = |A| |x| for a column-major n by n matrix. A work-item keeps its rows through all the columns.
KERNEL gemv_moduli(long n, global const scalar* a,
                   global const scalar* x, long x_offset, long x_increment,
                   global scalar* y, long y_offset) {
  if (is_extra_item()) return;
  y += y_offset;
  for (long j = 0; j < n; ++j) {
    const real size = at_least_tiny(magnitude(x[x_offset + j * x_increment]));
    FOR_EACH(i, n) y[i] = (j == 0 ? ZERO : y[i]) + from_real(magnitude(a[i + j * n]) * size);
  }
}

// y = the greater of |x| and y, or with `first` just |x|.
KERNEL keep_greater(long n, long first, global const scalar* x, global scalar* y, long y_offset) {
  y += y_offset;
  FOR_EACH(i, n) {
    const real size = magnitude(x[i]);
    y[i] = first || size > real_part(y[i]) ? from_real(size) : y[i];
  }
}
