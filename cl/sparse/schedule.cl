// A sparse triangle in the order of its schedule, and the loop over one stage of that schedule.

// Slot s holds row order[s], whose off-diagonal entries are starts[s] to starts[s + 1], farthest
// from the diagonal first.
#define TRIANGLE(t) \
  global const int *t##_order, global const int *t##_starts, global const int *t##_columns, \
      global scalar *t##_values

// Part p of the schedule is slots bounds[p] to bounds[p + 1]. A stage is `parts` parts from `first`.
#define STAGE global const int *bounds, long first, long parts, long team

// Runs the statement given for each `slot` of the stage.
#if CPU_SHAPE
// Parts are independent tasks, one to a group.
#define RUN_STAGE(body)                                                                 \
  for (int slot = bounds[first + GROUP_X], end = bounds[first + GROUP_X + 1]; slot < end; ++slot) { \
    const bool active = true;                                                          \
    body                                                                        \
  }
#else
// Parts are levels, and a team takes a row. A stage of several levels has just one group, so the
// barrier orders them. Whole groups go round together, with `active` false past the level's end.
#define RUN_STAGE(body)                                                        \
  for (long level = first; level < first + parts; ++level) {                  \
    const long start = bounds[level], end = bounds[level + 1];                \
    FOR_EACH(at, ((end - start) * TEAM + GROUP - 1) / GROUP * GROUP) {        \
      const long slot = start + TEAM_OF(at);                                  \
      const bool active = slot < end;                                         \
      body                                                             \
    }                                                                         \
    SYNC_ALL();                                                               \
  }
#endif
