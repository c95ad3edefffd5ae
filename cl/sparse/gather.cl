// Brings the caller's values into the library's order. The launch shares the targets.
// A source of -1 gives zero. One of -2 - k sums the duplicates[k] sources that follow that count.
KERNEL gather(long count, global const int* sources, global const int* duplicates,
              ARRAY(const scalar, values), global scalar* targets) {
  OPEN_ARRAY(const scalar, values);
  FOR_EACH(i, count) {
    const int source = sources[i];
    scalar sum = source >= 0 ? values[source] : ZERO;
    if (source < -1) {
      global const int* list = duplicates + (-2 - source);
      for (int k = 1; k <= list[0]; ++k) sum += values[list[k]];
    }
    targets[i] = sum;
  }
}
