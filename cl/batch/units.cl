// The size against which each unknown's error is measured. Factors keep those of the plan. An
// iteration stops by these sizes, so it finds them for each member and each right-hand side.

INLINE reals unit_of(plan p, room w, long k) {
  return METHOD == FACTORS ? (reals)p.units[k] : lanes_real_part(w.units[k]);
}

// Until there is an x they come from the diagonal. It also notes each row's largest entry. For an
// iteration, a row has the place of its unknown.
INLINE void guess_units(plan p, room w) {
  global const int* offsets = list_of(p, OFFSETS);
  FOR_GROUP(row, 0, p.size) {
    const long i = list_of(p, ROW_PLACES)[row];
    reals largest = 0;
    ROLLED
    for (long e = offsets[row]; e < offsets[row + 1]; ++e)
      largest = larger(largest, lanes_magnitude(w.a[e]));
    const reals own = lanes_magnitude(w.a[list_of(p, OF_PIVOTS)[i]]);
    w.largest[i] = lanes_from_real(largest);
    w.units[i] = lanes_from_real(own > 0 ? 1 / sqrt(own) : (reals)1);
  }
  SYNC_ALL();
}

// Whether entry e, which is (i, j), puts its two unknowns in one part: each must be strong in the
// other's row.
INLINE reals joins(plan p, room w, long e, long i, long j) {
  const reals there = lanes_magnitude(w.a[e]), back = lanes_magnitude(w.a[list_of(p, MIRRORS)[e]]);
  return FLAG(there > LIKE_SIZE * lanes_real_part(w.largest[i]) &&
              back > LIKE_SIZE * lanes_real_part(w.largest[j]));
}

// Gives each unknown the largest size among its neighbours in its part. A size is negative once it
// has met a b that is not zero. Returns which lanes have changed. A group of one works in place, in
// either direction by turns, and so needs only a few sweeps.
INLINE reals spread_sizes(plan p, room w, global const lanes* from, global lanes* to, bool rises) {
  global const int* offsets = list_of(p, OFFSETS);
  global const int* columns = list_of(p, PLACED_COLUMNS);
  reals has_changed = 0;
  FOR_GROUP(k, 0, p.size) {
    const long row = rises ? k : p.size - 1 - k, i = list_of(p, ROW_PLACES)[row];
    const reals before = lanes_real_part(from[i]);
    reals most = fabs(before), least = before;
    ROLLED
    for (long e = offsets[row]; e < offsets[row + 1]; ++e) {
      const reals other = joins(p, w, e, i, columns[e]) * lanes_real_part(from[columns[e]]);
      most = fabs(other) > most ? fabs(other) : most;
      least = other < least ? other : least;
    }
    const reals after = least < 0 ? -most : most;
    has_changed = after != before ? (reals)1 : has_changed;
    to[i] = lanes_from_real(after);
  }
  SYNC_ALL();
  return largest_in_group(has_changed, w.scratch);
}

// Each unknown's unit follows the largest element of x in its part or, if b is zero on all of that
// part, the largest of all. The lanes that are not `wanted` keep theirs. It spoils `more`.
INLINE void find_units(plan p, room w, reals wanted) {
  global lanes *sizes = w.more, *others = GROUP == 1 ? sizes : sizes + p.size;
  const real tiny = at_least_tiny(0);
  reals overall = tiny;
  SYNC_ALL();
  FOR_GROUP(row, 0, p.size) {
    const long i = list_of(p, ROW_PLACES)[row];
    // A run may not have reached a part yet, but its b shows how large it will be.
    const reals given = is_any(wanted) ? lanes_magnitude(w.b[row]) : (reals)0;
    const reals size = larger(lanes_magnitude(w.x[i]), share_of(given, lanes_real_part(w.largest[i])));
    const reals own = wanted > 0 && size > tiny && size < (reals)INFINITY ? size : (reals)tiny;
    sizes[i] = lanes_from_real(wanted > 0 && given > 0 ? -own : own);
    overall = larger(overall, own);
  }
  SYNC_ALL();
  overall = largest_in_group(overall, w.scratch);
  int sweep = 0;
  reals has_changed;
  do {
    const bool is_even = sweep++ % 2 == 0;
    has_changed = spread_sizes(p, w, is_even ? sizes : others, is_even ? others : sizes, is_even);
  } while (is_any(has_changed));
  // A common factor keeps a run's sums in range.
  reals common = 0;
  FOR_GROUP(i, 0, p.size) {
    const reals size = lanes_real_part(sizes[i]), unit = size < 0 ? -size : overall;
    sizes[i] = lanes_from_real(unit);
    common = larger(common, unit * sqrt(lanes_real_part(w.largest[i])));
  }
  common = largest_in_group(common, w.scratch);
  FOR_GROUP(i, 0, p.size)
    w.units[i] = lanes_from_real(wanted > 0 ? lanes_real_part(sizes[i]) / common : unit_of(p, w, i));
  SYNC_ALL();
}
