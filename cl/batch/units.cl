// The scales on which an error is judged. Factors keep the units of the plan, and converge row by
// row. An iteration converges only in norm, so it has to see whether that hides a part's error.
//
// The plan has a tree of the strong links in the typical member's largest part. If they are strong in
// a member too, those unknowns are one field, which is judged on its largest value. Every other row
// is judged on its own scale.

INLINE reals unit_of(plan p, room w, long k) {
  return METHOD == FACTORS ? (reals)p.units[k] : lanes_real_part(w.units[k]);
}

// A row's parent in the tree, or -1, and the entries that lead there and back.
INLINE int3 link_of(plan p, long row) {
  global const int* own = list_of(p, FIELD) + 3 * row;
  return (int3)(own[0], own[1], own[2]);
}

// Whether each is strong among its row's links, and they are alike beside their diagonals.
INLINE reals is_strong(plan p, room w, long row, int3 link) {
  const long i = list_of(p, ROW_PLACES)[row], j = list_of(p, ROW_PLACES)[link.x];
  const reals there = lanes_magnitude(w.a[link.y]), back = lanes_magnitude(w.a[link.z]);
  const reals own = unit_of(p, w, i), other = unit_of(p, w, j);
  const reals balance = there * own * own / (back * other * other);
  return FLAG(there > LIKE_SIZE * lanes_real_part(w.more[i]) &&
              back > LIKE_SIZE * lanes_real_part(w.more[j]) && balance > LIKE_SIZE &&
              balance < 1 / LIKE_SIZE);
}

// Takes the units from the diagonal, and returns the lanes in which the field is whole. For an
// iteration, a row has the place of its unknown. It spoils `more`.
INLINE reals survey_members(plan p, room w) {
  global const int* offsets = list_of(p, OFFSETS);
  FOR_GROUP(row, 0, p.size) {
    const long i = list_of(p, ROW_PLACES)[row], diagonal = list_of(p, OF_PIVOTS)[i];
    reals strongest = 0;
    ROLLED
    for (long e = offsets[row]; e < offsets[row + 1]; ++e)
      strongest = larger(strongest, e == diagonal ? (reals)0 : lanes_magnitude(w.a[e]));
    const reals own = lanes_magnitude(w.a[diagonal]);
    w.more[i] = lanes_from_real(strongest);
    w.units[i] = lanes_from_real(own > 0 ? 1 / sqrt(own) : (reals)1);
  }
  SYNC_ALL();
  reals is_cut = 0;
  FOR_GROUP(row, 0, p.size) {
    const int3 link = link_of(p, row);
    if (link.x >= 0 && link.x != row) is_cut = larger(is_cut, 1 - is_strong(p, w, row, link));
  }
  SYNC_ALL();
  return 1 - largest_in_group(is_cut, w.scratch);
}

// After a run, it replaces d by what each unknown may be in error, unless it `keeps` d. A run can
// miss `gain` times its first M r. Returns the field's error, on its own scale.
INLINE reals find_doubts(plan p, room w, reals gain, bool keeps) {
  reals of_x = 0, of_doubts = 0;
  FOR_GROUP(row, 0, p.size) {
    const long k = list_of(p, ROW_PLACES)[row];
    const reals doubt = 2 * lanes_magnitude(w.d[k]) + gain * lanes_magnitude(w.first[k]);
    if (!keeps) w.d[k] = lanes_from_real(doubt);
    if (link_of(p, row).x < 0) continue;
    of_x = larger(of_x, lanes_magnitude(w.x[k]));
    of_doubts = larger(of_doubts, doubt);
  }
  SYNC_ALL();
  return share_of(largest_in_group(of_doubts, w.scratch), largest_in_group(of_x, w.scratch));
}
