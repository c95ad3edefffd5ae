// Tournament pivoting (Grigori, Demmel and Xiang). In each round, blocks of `height` rows are
// factored apart, and each block's pivots go on to the next with their original entries.

// The row of the matrix that was a block's k-th pivot, or -1 for padding.
INLINE int winner(global const int* entrants, global const int* swaps, int k) {
  int place = k;
  for (int j = k; j >= 0; --j) place = place == j ? swaps[j] : place == swaps[j] ? j : place;
  return entrants[place];
}

// Fills column-major blocks with `count` entrants, and up to `places` with zeros. In the first
// round, which has no `earlier` entrants, they are all the rows.
KERNEL enter_round(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   long cols, long height, long count, long places,
                   global const int* earlier, global const int* earlier_swaps,
                   global int* entrants, global scalar* blocks) {
  const matrix a = open_as_stored(a_buffer, a_table, a_view);
  FOR_EACH(i, places) {
    const long block = i / cols;
    int row = i < count ? (int)i : -1;
    if (earlier && i < count)
      row = winner(earlier + block * height, earlier_swaps + block * cols, (int)(i % cols));
    entrants[i] = row;
    for (long j = 0; j < cols; ++j)
      blocks[(i / height * cols + j) * height + i % height] = row < 0 ? ZERO : get(a, row, j);
  }
}

// One group, with a work-item for each of the `cols`, lists the swaps that bring the last round's
// pivots to the top. They count rows from `base`.
KERNEL swaps_for_winners(long cols, global const int* entrants, global const int* last_swaps,
                         global int* swaps, long swaps_offset, long base) {
  local int targets[GROUP];
  int place = ITEM < cols ? winner(entrants, last_swaps, ITEM) : -1;
  for (int k = 0; k < cols; ++k) {
    if (ITEM == k) {
      targets[k] = place < k ? k : place;
      swaps[swaps_offset + k] = (int)base + targets[k];
    }
    SYNC();
    place = place == k ? targets[k] : place;
  }
}
