// Sums over a vector take two steps: each group leaves its part, and one group adds the parts. The
// order is fixed, so results repeat exactly. The whole group must call these.

// Leaves the group's part of sum number `which`.
INLINE void leave_part(scalar mine, int which, global scalar* parts, local scalar* room) {
  const scalar sum = team_sum(mine, GROUP, room);
  if (ITEM == 0) parts[which * GROUPS + GROUP_X] = sum;
}

// Gives the first work-item sum number `which` of a launch that had `groups` groups.
INLINE scalar add_parts(int which, global const scalar* parts, long groups, local scalar* room) {
  scalar mine = ZERO;
  FOR_GROUP(g, 0, groups) mine += parts[which * groups + g];
  return team_sum(mine, GROUP, room);
}
