// The search for a column's pivot, by one group. The largest entry wins, and then the lowest row.

// With no row yet, both are -1.
typedef struct {
  real size;
  int row;
} candidate;

typedef struct {
  real size[GROUP + FINALISTS];
  int row[GROUP + FINALISTS];
} candidates;

INLINE void consider(candidate* best, real size, int row) {
  const bool better = size > best->size || (size == best->size && row < best->row);
  best->size = better ? size : best->size;
  best->row = better ? row : best->row;
}

INLINE void enter(local candidates* scratch, int place, real size, int row) {
  scratch->size[place] = size;
  scratch->row[place] = row;
}

// The row of the group's best candidate. The whole group must call this, and pass a barrier before
// it does so again.
INLINE int best_row(candidate mine, local candidates* scratch) {
  if (GROUP == 1) return mine.row;
  candidate best = {-1, -1};
#if SUB_GROUPS
  const real size = most_in_sub_group(mine.size);
  const int row = least_in_sub_group(mine.size == size ? mine.row : INT_MAX);
  if (LEADS_SUB_GROUP) enter(scratch, SUB_GROUP, size, row);
  SYNC();
  for (int k = 0; k < SUB_GROUP_COUNT; ++k) consider(&best, scratch->size[k], scratch->row[k]);
#else
  enum { HEATS = GROUP < FINALISTS ? GROUP : FINALISTS };
  enter(scratch, ITEM, mine.size, mine.row);
  SYNC();
  if (ITEM < HEATS) {
    UNROLLED(k, GROUP / HEATS) {
      consider(&best, scratch->size[ITEM + k * HEATS], scratch->row[ITEM + k * HEATS]);
    }
    enter(scratch, GROUP + ITEM, best.size, best.row);
  }
  SYNC();
  UNROLLED(k, HEATS) consider(&best, scratch->size[GROUP + k], scratch->row[GROUP + k]);
#endif
  return best.row;
}
