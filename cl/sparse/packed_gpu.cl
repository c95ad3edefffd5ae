// A member's share of row r of a bundle.
INLINE scalar sum_of_share(terms t, placement list, long height, long r, int team,
                           const bool narrow) {
  scalar sum = ZERO;
  for (long k = place_in(team); k < list.room; k += team) {
    const long e = list.start + k * list.stride;
    sum = plus_product(sum, from_stored(t.values[e * height + r]), x_at(t, e, narrow));
  }
  return sum;
}

// A team takes a row. In slices a team of one already reads beside its neighbours, with no barrier.
// The teams of a bundle are neighbours, and read the same cache lines.
KERNEL packed_product(PRODUCT_PARAMETERS) {
  if (is_extra_item()) return;
  OPEN_UPDATE(to);
  OPEN_BUNDLES(n);
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted);
  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (n.count * n.height * team + GROUP - 1) / GROUP * GROUP) {
    const long slot = team_of(at, team), k = bundle_of(n, slot), r = slot - k * n.height;
    const long i = k < n.count ? row_in(n, k, r) : -1;
    scalar sum = ZERO;
    if (i >= 0) {
      const terms t = {columns, values, x + first_x + anchor_of(anchors, k)};
      const placement list = placement_of(offsets, slices, k);
      sum = anchors ? sum_of_share(t, list, n.height, r, team, true)
                    : sum_of_share(t, list, n.height, r, team, false);
    }
    sum = team_sum(sum, team, scratch);
    if (i >= 0 && place_in(team) == 0) store_row(to, i, sum);
  }
}
