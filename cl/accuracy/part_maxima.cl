// Gives each unknown the largest magnitude in its part. Without `parts`, all are in one. GROUP_Y
// and GROUP_Z are the column and the member, and each column is `stride` after the last.

// `largest` starts from zero, and gets leading bits.
KERNEL find_part_maxima(long rows, long stride, global const int* parts, global const scalar* x,
                        global int* largest) {
  const long first = (GROUP_Z * GROUPS_Y + GROUP_Y) * stride;
  int part = 0, most = 0;
  FOR_EACH(i, rows) {
    if (parts && parts[i] != part) {
      atomic_max(largest + first + part, most);
      part = parts[i];
      most = 0;
    }
    const int size = leading_bits(magnitude(x[first + i]));
    most = size > most ? size : most;
  }
  atomic_max(largest + first + part, most);
}

KERNEL spread_part_maxima(long rows, long stride, global const int* parts, global const int* largest,
                          global scalar* y) {
  const long first = (GROUP_Z * GROUPS_Y + GROUP_Y) * stride;
  FOR_EACH(i, rows) {
    long part = 0;
    if (parts) part = parts[i];
    y[first + i] = from_real(from_leading_bits(largest[first + part]));
  }
}
