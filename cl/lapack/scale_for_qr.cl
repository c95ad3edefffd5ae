// Scales the columns of A, which had these `norms`, or with `undo` scales them back. It keeps to
// the diagonals from `lowest` up. Norms that are not finite are noted, unless `codes` is null.
KERNEL scale_columns(global scalar* a_buffer, global const long* a_table, long8 a_view,
                     long rows, long cols, long lowest, global const real* norms, long to_one,
                     long undo, global uint* codes) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    const real norm = norms[GROUP_Z * cols + j];
    if (codes && !isfinite(norm) && GROUP_X == 0 && ITEM == 0)
      note_pivot(codes + GROUP_Z, j, from_real(norm), false);
    const real scale = undo ? 1 / half_scale(norm, to_one) : half_scale(norm, to_one);
    FOR_EACH(i, scale == 1 ? 0 : lesser(rows, j - lowest + 1))
      *address(a, i, j) = *address(a, i, j) * scale * scale;
  }
}

// Multiplies row i by tau[i], or by its conjugate. The launch shares the elements.
KERNEL scale_by_tau(global scalar* a_buffer, global const long* a_table, long8 a_view,
                    long rows, long cols, long conjugated,
                    global const scalar* tau, long tau_offset, long tau_stride) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  tau += tau_offset + GROUP_Z * tau_stride;
  for (long i = GROUP_Y; i < rows; i += GROUPS_Y) {
    const scalar factor = conjugated ? conjugate(tau[i]) : tau[i];
    FOR_EACH(j, cols) *address(a, i, j) = times(factor, *address(a, i, j));
  }
}
