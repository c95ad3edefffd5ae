// A team is a power of two of neighbouring work-items, up to the whole group.

// A constant where it can only be 1.
INLINE int team_size(long given) { return GROUP == 1 ? 1 : (int)given; }
// This work-item's place in its team.
INLINE int place_in(int team) { return ITEM & (team - 1); }
// The number of the team that work-item `at` is in.
INLINE long team_of(long at, int team) { return GROUP == 1 ? at : at >> popcount(team - 1); }

// The whole group must call this, with GROUP scalars of scratch. A team's first work-item gets the
// sum. The order of the additions is fixed, so results repeat exactly.
INLINE scalar team_sum(scalar value, int team, local scalar* scratch) {
  if (GROUP == 1 || team == 1) return value;
  scratch[ITEM] = value;
  SYNC();
  for (int gap = team / 2; gap > 0; gap /= 2) {
    if (place_in(team) < gap) scratch[ITEM] = value += scratch[ITEM + gap];
    SYNC();
  }
  return value;
}

// Leaves the group's part of sum number `which`, for a later launch or the host to add up.
INLINE void store_partial_sum(scalar value, long which, global scalar* partial_sums,
                              local scalar* scratch) {
  const scalar part = team_sum(value, GROUP, scratch);
  if (ITEM == 0) partial_sums[which * GROUPS + GROUP_X] = part;
}
