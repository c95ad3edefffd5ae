// The position of `column` among the sorted columns [start, end), or -1.
INLINE int search(global const int* columns, int start, int end, int column) {
  while (start < end) {
    const int middle = start + (end - start) / 2;
    if (columns[middle] == column) return middle;
    if (columns[middle] < column) {
      start = middle + 1;
    } else {
      end = middle;
    }
  }
  return -1;
}

// The first position from `at` on whose sorted column is at least `column`, or `end`. The steps
// grow, so a long way costs little.
INLINE int advance(global const int* columns, int at, int end, int column) {
  ROLLED
  for (int stride = 1; at < end && columns[at] < column;) {
    const bool far = stride < end - at && columns[at + stride] < column;
    at += far ? stride : 1;
    stride = far && stride < 1 << 20 ? 2 * stride : 1;
  }
  return at;
}
