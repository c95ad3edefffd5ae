// One pass of a stable sort of rows by their keys, with a scan of `places` between its two
// launches. A work-item takes CHUNK rows in turn, and `places` has a counter for each digit and
// chunk. A null `order` means the rows' own.

INLINE global int* counter_for(int key, long shift, long chunk, long rows, global int* places) {
  return places + (key >> shift & (DIGITS - 1)) * ((rows + CHUNK - 1) / CHUNK) + chunk;
}

// The counters must be zero.
KERNEL count_digits(long rows, global const int* keys, long shift, global const int* order,
                    global int* places) {
  FOR_EACH(chunk, (rows + CHUNK - 1) / CHUNK) {
    for (long i = chunk * CHUNK; i < lesser((chunk + 1) * CHUNK, rows); ++i)
      ++*counter_for(keys[order ? order[i] : i], shift, chunk, rows, places);
  }
}

KERNEL move_by_digit(long rows, global const int* keys, long shift, global const int* order,
                     global int* places, global int* sorted) {
  FOR_EACH(chunk, (rows + CHUNK - 1) / CHUNK) {
    for (long i = chunk * CHUNK; i < lesser((chunk + 1) * CHUNK, rows); ++i) {
      const int row = order ? order[i] : (int)i;
      sorted[(*counter_for(keys[row], shift, chunk, rows, places))++] = row;
    }
  }
}
