// Between double precision and single. Column j of the single matrix is in units of the power of
// two next below scales[j], so that a small residual does not underflow; a null `scales` means 1.
// The groups of one GROUP_Y share the rows of every so many columns.

INLINE real unit_of(global const real* scales, long j) {
  return scales && scales[j] > 0 ? ldexp((real)1, clamp(ilogb(scales[j]), -1022, 1022)) : 1;
}

// The single matrix is column-major, with columns `leading` apart.
KERNEL to_single_precision(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long rows, long cols, global stored* s, long leading, global const real* scales) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    const real shrink = 1 / unit_of(scales, j);
    FOR_EACH(i, rows) {
      READ_AHEAD(address(a, i, j));
      s[i + j * leading] = to_stored(get(a, i, j) * shrink);
    }
  }
}

KERNEL to_double_precision(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long rows, long cols, global const stored* s, long leading, global const real* scales) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    const real unit = unit_of(scales, j);
    FOR_EACH(i, rows) put(a, i, j, from_stored(s[i + j * leading]) * unit);
  }
}
