// LANES elements of row i, from column j on, of which `count` exist. The last stands in for the rest.

INLINE lanes get_across(matrix a, long i, long j, long count) {
  global const scalar* p = address(a, i, j);
  scalar each[LANES];
  UNROLLED(lane, LANES) each[lane] = p[lesser(lane, count - 1) * a.col_stride];
  return a.conjugated ? lanes_conjugate(load_private(each)) : load_private(each);
}

INLINE void put_across(matrix a, long i, long j, long count, lanes seen) {
  global scalar* p = address(a, i, j);
  scalar each[LANES];
  store_private(each, a.conjugated ? lanes_conjugate(seen) : seen);
  UNROLLED(lane, LANES) {
    if (IS_LESS(lane, count)) p[lane * a.col_stride] = each[lane];
  }
}
