// Adds a member's share of each row of a bundle.
INLINE void add_share(terms t, placement list, int height, int team, bool narrow,
                      scalar sums[BUNDLE_ROWS]) {
  for (int k = place_in(team); k < (int)list.room; k += team) {
    const long e = list.start + k * (int)list.stride;
    const scalar x = x_at(t, e, narrow);
    UNROLLED(r, BUNDLE_ROWS)
      if (r < height) sums[r] = plus_product(sums[r], from_stored(t.values[e * height + r]), x);
  }
}

// A team takes a bundle. In slices a team of one already reads beside its neighbours.
KERNEL packed_product(PRODUCT_PARAMETERS) {
  OPEN_UPDATE(to);
  OPEN_BUNDLES(n);
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted), height = (int)n.height;
  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (n.count * team + GROUP - 1) / GROUP * GROUP) {
    const long k = team_of(at, team);
    scalar sums[BUNDLE_ROWS];
    UNROLLED(r, BUNDLE_ROWS) sums[r] = ZERO;
    if (k < n.count) {
      const terms t = {columns, values, x + first_x + anchor_of(anchors, k)};
      const placement list = placement_of(offsets, slices, k);
      if (height > 1) add_share(t, list, height, team, anchors != 0, sums);
      else add_share(t, list, 1, team, anchors != 0, sums);
    }
    int r = 0;
    do {
      const scalar sum = team_sum(sums[0], team, scratch);
      UNROLLED(next, BUNDLE_ROWS - 1) sums[next] = sums[next + 1];
      const long i = k < n.count && place_in(team) == (r & (team - 1)) ? row_in(n, k, r) : -1;
      if (i >= 0) store_row(to, i, sum);
    } while (++r < height);
  }
}
