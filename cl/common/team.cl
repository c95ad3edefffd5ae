// Sums across a team: a power of two of neighbouring work-items, up to the whole group.

// For kernels with an argument `team`: its size, this work-item's place in it, and the number of
// the team that work-item `at` is in.
#define TEAM (GROUP == 1 ? 1 : (int)team)
#define MEMBER (ITEM & (TEAM - 1))
#define TEAM_OF(at) (GROUP == 1 ? (at) : (at) >> popcount(TEAM - 1))

// The whole group must call this, with room for GROUP scalars. A team's first work-item gets the
// sum. The order of the additions is fixed, so results repeat exactly.
INLINE scalar team_sum(scalar value, int team, local scalar* room) {
  if (GROUP == 1 || team == 1) return value;
  room[ITEM] = value;
  SYNC();
  for (int gap = team / 2; gap > 0; gap /= 2) {
    if ((ITEM & (team - 1)) < gap) room[ITEM] = value += room[ITEM + gap];
    SYNC();
  }
  return value;
}
