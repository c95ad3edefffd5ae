// A team is a power of two of neighbouring work-items, up to the whole group.

// A constant where it can only be 1.
INLINE int team_size(long given) { return GROUP == 1 ? 1 : (int)given; }
// This work-item's place in its team.
INLINE int place_in(int team) { return ITEM & (team - 1); }
// The number of the team that work-item `at` is in.
INLINE long team_of(long at, int team) { return GROUP == 1 ? at : at >> popcount(team - 1); }

INLINE scalar sum_of_local(local const scalar* terms, int count, int stride) {
  scalar sum = terms[0];
  for (int k = 1; k < count; ++k) sum += terms[k * stride];
  return sum;
}

// Reduces a team's values to at most FINALISTS, at the start of its part of `scratch`.
INLINE void leave_finalists(scalar value, int team, local scalar* scratch) {
  scratch[ITEM] = value;
  SYNC();
  if (team > FINALISTS) {
    if (place_in(team) < FINALISTS)
      scratch[ITEM] = sum_of_local(scratch + ITEM, team / FINALISTS, FINALISTS);
    SYNC();
  }
}

// Gives each work-item its team's sum. The order of the additions is fixed, so results repeat
// exactly. The whole group must call this, with GROUP scalars of scratch, and pass a barrier before
// it writes those again. All make the last additions: after barriers that a group may skip, PoCL
// gets a branch wrong that differs among work-items.
INLINE scalar sum_in_team(scalar value, int team, local scalar* scratch) {
  if (GROUP == 1 || team == 1) return value;
#if WARPS
  const scalar part = from_parts(sum_in_warp(real_part(value), min(team, WARP)),
                                 PARTS > 1 ? sum_in_warp(imaginary_part(value), min(team, WARP)) : 0);
  if (team <= WARP) return part;
  if (LEADS_SUB_GROUP) scratch[SUB_GROUP] = part;
  SYNC();
  return sum_of_local(scratch + (ITEM - place_in(team)) / WARP, team / WARP, 1);
#else
  leave_finalists(value, team, scratch);
  return sum_of_local(scratch + ITEM - place_in(team), team < FINALISTS ? team : FINALISTS, 1);
#endif
}

// The same, with that barrier.
INLINE scalar team_sum(scalar value, int team, local scalar* scratch) {
  if (GROUP == 1 || team == 1) return value;
  const scalar sum = sum_in_team(value, team, scratch);
#if WARPS
  if (team <= WARP) return sum;
#endif
  SYNC();
  return sum;
}

// The sum of the whole group, with that barrier, for its first work-item or, `for_all`, for each.
INLINE scalar group_sum(scalar value, bool for_all, local scalar* scratch) {
  if (GROUP == 1) return value;
#if SUB_GROUPS
  const scalar part = from_parts(sum_in_sub_group(real_part(value)),
                                 PARTS > 1 ? sum_in_sub_group(imaginary_part(value)) : 0);
  if (LEADS_SUB_GROUP) scratch[SUB_GROUP] = part;
  SYNC();
  const scalar sum = sum_of_local(scratch, SUB_GROUP_COUNT, 1);
#else
  leave_finalists(value, GROUP, scratch);
  const scalar sum =
      for_all || ITEM == 0 ? sum_of_local(scratch, GROUP < FINALISTS ? GROUP : FINALISTS, 1) : ZERO;
#endif
  SYNC();
  return sum;
}

// Leaves the group's part of sum number `which`, for a later launch or the host to add up.
INLINE void store_partial_sum(scalar value, long which, global scalar* partial_sums,
                              local scalar* scratch) {
  const scalar part = group_sum(value, false, scratch);
  if (ITEM == 0) partial_sums[which * GROUPS + GROUP_X] = part;
}
