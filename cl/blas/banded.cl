// Element (i, j) of the source is kept if it is in the band. Others are zero, except that
// a diagonal that is left out is one.
INLINE scalar banded(matrix a, long i, long j, long lowest, long highest) {
  if (in_band(i, j, lowest, highest)) return get(a, i, j);
  return i == j ? ONE : ZERO;
}
