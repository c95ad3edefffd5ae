// CPU shape: the residual for many columns, which lie across the vector lanes. X is first copied
// into bundles of BUNDLE columns, row after row. GROUP_Y is the bundle.

enum { BUNDLE_VECTORS = BUNDLE / LANES };

KERNEL bundle_columns(global scalar* x_buffer, global const long* x_table, long8 x_view, long rows,
                      long cols, global lanes* bundles) {
  const matrix x = open_any(x_buffer, x_table, x_view);
  FOR_EACH(at, (rows + LANES - 1) / LANES) {
    const long top = at * LANES;
    ROLLED
    for (int v = 0; v < BUNDLE_VECTORS; ++v) {
      const long j = lesser(GROUP_Y * BUNDLE + v * LANES, cols - 1);
      lanes square[LANES];
      get_square(x, top, j, rows - top, cols - j, square);
      for (int k = 0; k < lesser(rows - top, LANES); ++k)
        bundles[(GROUP_Y * rows + top + k) * BUNDLE_VECTORS + v] = square[k];
    }
  }
}

// `r` has the row of B, and gets the residual. `s` gets the sizes.
INLINE void find_row(const entries* a, long i, global const lanes* x, bool exact,
                     lanes r[BUNDLE_VECTORS][LANES], lanes s[BUNDLE_VECTORS][LANES], int k) {
  lane_sums sums[BUNDLE_VECTORS];
  UNROLLED(v, BUNDLE_VECTORS) clear_sums(sums + v);
  ROLLED
  for (long e = first_entry(a, i), end = end_of_entries(a, i); e < end; ++e)
    UNROLLED(v, BUNDLE_VECTORS)
      subtract_terms(sums + v, spread(value_at(a, i, e)), x[column_at(a, e) * BUNDLE_VECTORS + v],
                     exact);
  UNROLLED(v, BUNDLE_VECTORS) {
    s[v][k] = lanes_from_real(sums[v].size + lanes_magnitude(r[v][k]));
    r[v][k] = rounded_plus(sums + v, r[v][k]);
  }
}

KERNEL bundled_residual(ENTRY_PARAMETERS, RESIDUAL_PARAMETERS, long cols,
                        global const lanes* bundles, long height) {
  OPEN_ENTRIES(a);
  OPEN_OPERANDS(o, GROUP_Y * BUNDLE);
  global const lanes* x = bundles + GROUP_Y * height * BUNDLE_VECTORS;
  const long last = first_row_of_task(GROUP_X + 1, a.csr) * a.block;
  const long width = lesser(cols - GROUP_Y * BUNDLE, BUNDLE);
  for (long top = first_row_of_task(GROUP_X, a.csr) * a.block; top < last; top += LANES) {
    const long rows = lesser(last - top, LANES);
    lanes r[BUNDLE_VECTORS][LANES], s[BUNDLE_VECTORS][LANES];
    UNROLLED(v, BUNDLE_VECTORS)
      UNROLLED(k, LANES) r[v][k] = spread(ZERO);
    ROLLED
    for (int j = 0; j < (o.has_b ? width : 0); j += LANES)
      get_square(o.b, top, j, rows, width - j, r[j / LANES]);
    ROLLED
    for (int k = 0; k < rows; ++k) find_row(&a, top + k, x, o.has_r, r, s, k);
    ROLLED
    for (int j = 0; j < width; j += LANES) {
      if (o.has_r) put_square(o.r, top, j, rows, width - j, r[j / LANES]);
      if (o.has_s) put_square(o.s, top, j, rows, width - j, s[j / LANES]);
    }
  }
}
