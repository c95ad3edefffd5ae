// The levels of a triangle, by Kahn's method. A row waits for as many others as it has entries.
// Each level releases its rows' dependents, and those that wait for no more are the next.

typedef struct {
  // The rows that depend on row i are dependents[ends[i - 1]] to dependents[ends[i]].
  global const int* ends;
  global const int* dependents;
  // It becomes a row's level once that row is released.
  global int* waiting;
  // The rows level by level, and how many each level has.
  global int* queue;
  global int* sizes;
} level_search;

// A team has each of the `size` rows from queue[first] on, and this is member `at` of them all.
INLINE void release_dependents(level_search s, int level, int first, int size, long at, int team) {
  const int row = s.queue[first + at / team];
  for (int e = (row > 0 ? s.ends[row - 1] : 0) + (int)(at % team); e < s.ends[row]; e += team) {
    const int dependent = s.dependents[e];
    if (atomic_dec(s.waiting + dependent) != 1) continue;
    atomic_xchg(s.waiting + dependent, level + 1);
    s.queue[first + size + atomic_inc(s.sizes + level + 1)] = dependent;
  }
}

// `state` is a level and where it starts in the queue. If that level is wide, all the groups share
// it. Otherwise the first group goes on alone for as long as levels are narrow, up to MOST_LEVELS.
// Launches read and write alternate states, so the host need not look between them.
KERNEL advance_levels(global const int* ends, global const int* dependents, global int* waiting,
                      global int* queue, global int* sizes,
                      long team, global int2* states, long turn) {
  const level_search s = {ends, dependents, waiting, queue, sizes};
  int level = states[turn % 2].x, first = states[turn % 2].y, size = sizes[level];
  const long narrow = 4 * GROUP / team;

  if (size > narrow) {
    FOR_EACH(at, size * team) release_dependents(s, level, first, size, at, (int)team);
    first += size;
    ++level;
  }
  const int last_level = GROUP_X == 0 ? level + MOST_LEVELS : 0;
  while (size > 0 && size <= narrow && level < last_level) {
    FOR_GROUP(at, 0, size * team) release_dependents(s, level, first, size, at, (int)team);
    SYNC_ALL();
    first += size;
    size = ((volatile global int*)sizes)[++level];
  }
  if (GROUP_X == 0 && ITEM == 0) states[(turn + 1) % 2] = (int2)(level, first);
}
