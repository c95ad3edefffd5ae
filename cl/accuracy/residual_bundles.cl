// CPU shape: the residual for many columns, which lie across the vector lanes. X is first copied
// into bundles of BUNDLE columns, row after row. GROUP_Y is the bundle.

enum { BUNDLE_VECTORS = BUNDLE / LANES };

KERNEL bundle_columns(global scalar* x_buffer, global const long* x_table, long8 x_view, long rows,
                      long cols, global lanes* bundles) {
  if (is_extra_item()) return;
  const matrix x = open_any(x_buffer, x_table, x_view);
  FOR_EACH(i, rows)
    UNROLLED(v, BUNDLE_VECTORS) {
      const long j = lesser(GROUP_Y * BUNDLE + v * LANES, cols - 1);
      bundles[(GROUP_Y * rows + i) * BUNDLE_VECTORS + v] = get_across(x, i, j, cols - j);
    }
}

KERNEL bundled_residual(ENTRY_PARAMETERS, RESIDUAL_PARAMETERS, long cols,
                        global const lanes* bundles, long height) {
  if (is_extra_item()) return;
  OPEN_ENTRIES(a);
  OPEN_OPERANDS(o, GROUP_Y * BUNDLE);
  global const lanes* x = bundles + GROUP_Y * height * BUNDLE_VECTORS;
  const long last = first_row_of_task(GROUP_X + 1, a.csr) * a.block;
  for (long i = first_row_of_task(GROUP_X, a.csr) * a.block; i < last; ++i) {
    lane_sums sums[BUNDLE_VECTORS];
    UNROLLED(v, BUNDLE_VECTORS) clear_sums(sums + v);
    ROLLED
    for (long e = first_entry(&a, i), end = end_of_entries(&a, i); e < end; ++e)
      UNROLLED(v, BUNDLE_VECTORS)
        subtract_terms(sums + v, spread(value_at(&a, i, e)),
                       x[column_at(&a, e) * BUNDLE_VECTORS + v], o.has_r);
    UNROLLED(v, BUNDLE_VECTORS) {
      const long j = v * LANES, count = cols - GROUP_Y * BUNDLE - j;
      if (count <= 0) continue;
      lanes given = spread(ZERO);
      if (o.has_b) given = get_across(o.b, i, j, count);
      if (o.has_r) put_across(o.r, i, j, count, rounded_plus(sums + v, given));
      if (o.has_s) put_across(o.s, i, j, count, lanes_from_real(sums[v].size + lanes_magnitude(given)));
    }
  }
}
