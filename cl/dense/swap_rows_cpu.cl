// A task makes all the swaps in its own columns.
KERNEL swap_rows(MATRIX(a), long cols, SWAP_LIST) {
  OPEN(a, A_LAYOUT);
  OPEN_SWAP_LIST(list);
  const long first = cols * GROUP_X / GROUPS;
  const long last = cols * (GROUP_X + 1) / GROUPS;

#if A_LAYOUT == ROW_MAJOR
  const matrix t = transposed(a);
  for (long turn = 0; turn < count; ++turn) {
    const int2 swap = swap_at(list, turn);
    if (swap.x == swap.y) continue;
    for (long j = first; j < last; j += LANES) {
      const lanes held = get_lanes(t, j, swap.x, last - j);
      put_lanes(t, j, swap.x, last - j, get_lanes(t, j, swap.y, last - j));
      put_lanes(t, j, swap.y, last - j, held);
    }
  }
#else
  // A few columns at a time stay in cache while the whole list is applied to them.
  for (long j = first; j < last; j += COLUMNS) {
    for (long turn = 0; turn < count; ++turn) {
      const int2 swap = swap_at(list, turn);
      UNROLLED(k, COLUMNS) {
        PREFETCH(address(a, swap.y, j + k + COLUMNS));
        if (j + k < last) exchange(address(a, swap.x, j + k), address(a, swap.y, j + k));
      }
    }
  }
#endif
}
