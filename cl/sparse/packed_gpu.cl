// A team takes a row. In slices a team of one already reads beside its neighbours, with no barrier.
KERNEL packed_product(PRODUCT_PARAMETERS) {
  if (is_extra_item()) return;
  OPEN_UPDATE(to);
  local scalar scratch[GROUP];
  const int team = team_size(team_wanted);
  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (rows * team + GROUP - 1) / GROUP * GROUP) {
    const long i = team_of(at, team);
    scalar sum = ZERO;
    if (i < rows) {
      const terms t = {columns, values, x + first_x + anchor_of(anchors, i)};
      const placement row = placement_of(offsets, slices, i);
      if (anchors) {
        for (long k = place_in(team); k < row.room; k += team)
          sum = plus_term(sum, t, row.start + k * row.stride, true);
      } else {
        for (long k = place_in(team); k < row.room; k += team)
          sum = plus_term(sum, t, row.start + k * row.stride, false);
      }
    }
    sum = team_sum(sum, team, scratch);
    if (i < rows && place_in(team) == 0) store_row(to, i, sum);
  }
}
