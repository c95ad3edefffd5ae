// Between the caller's matrices, which have a column for each member, and a group's lanes. These
// take `count` members from the first column on.

// Returns 0 in the lanes whose numbers are all finite, and NaN in the others.
INLINE reals load_members(matrix from, long rows, long count, global lanes* to,
                          local scalar* scratch) {
  lanes faults = spread(ZERO);
  FOR_GROUP(k, 0, (rows + LANES - 1) / LANES) {
    lanes square[LANES];
    get_square(from, k * LANES, 0, rows - k * LANES, count, square);
    UNROLLED(i, LANES) {
      if (IS_LESS(k * LANES + i, rows)) to[k * LANES + i] = square[i];
      faults = lanes_plus(faults, lanes_scaled(square[i], 0));
    }
  }
  SYNC_ALL();
  return total_in_group(lanes_magnitude(faults), scratch);
}

// As collect_values() does for one matrix.
INLINE void collect_members(plan p, room w, bool is_hermitian) {
  global const int* starts = list_of(p, STARTS);
  global const int* sources = list_of(p, SOURCES);
  FOR_GROUP(e, 0, p.entries) {
    lanes sum = spread(ZERO);
    ROLLED
    for (long k = starts[e]; k < starts[e + 1]; ++k) {
      const lanes term = w.given[sources[k] < 0 ? ~sources[k] : sources[k]];
      sum = lanes_plus(sum, is_hermitian && sources[k] < 0 ? lanes_conjugate(term) : term);
    }
    w.a[e] = sum;
  }
}

INLINE void store_solutions(plan p, room w, matrix to, long count) {
  global const int* places = list_of(p, COLUMN_PLACES);
  FOR_GROUP(k, 0, count > 0 ? (p.size + LANES - 1) / LANES : 0) {
    lanes square[LANES];
    UNROLLED(i, LANES) square[i] = w.x[places[lesser(k * LANES + i, p.size - 1)]];
    put_square(to, k * LANES, 0, p.size - k * LANES, count, square);
  }
  SYNC_ALL();
}
