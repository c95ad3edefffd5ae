// In complete factors a row has every column that its eliminations reach. So if its span fits in
// `window`, it is spread out there and needs no look-up. Returns the pivot.
INLINE scalar eliminate_in_window(target row, triangle l, triangle u, global const scalar* pivots,
                                  scalar pivot, local scalar* window) {
  const int first = l.columns[row.left.start];
  for (int e = row.left.start; e < row.left.end; ++e) window[l.columns[e] - first] = l.values[e];
  for (int e = row.right.start; e < row.right.end; ++e) window[u.columns[e] - first] = u.values[e];
  window[row.number - first] = pivot;
  for (int e = row.left.start; e < row.left.end; ++e) {
    const int k = l.columns[e];
    const scalar multiple = l.values[e] = divide(window[k - first], pivots[k]);
    long end = u.starts[k + 1];
    if (row.hermitian) {
      end = search(u.columns, u.starts[k], (int)end, row.number) + 1;
      u.values[end - 1] = conjugate(window[k - first]);
    }
#pragma unroll 4
    for (long f = u.starts[k]; f < end; ++f)
      window[(long)u.columns[f] - first] =
          minus_product(window[(long)u.columns[f] - first], multiple, u.values[f]);
  }
  for (int e = row.right.start; e < row.right.end; ++e) u.values[e] = window[u.columns[e] - first];
  return window[row.number - first];
}

INLINE bool fits_window(target row, triangle l, triangle u) {
  const int last = row.right.end > row.right.start ? u.columns[row.right.end - 1] : row.number;
  return row.left.end > row.left.start && last - l.columns[row.left.start] < WINDOW;
}
