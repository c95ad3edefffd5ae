// A group's place in the whole grid, which is GROUPS by GROUPS_Y by any depth. This shape lines all
// groups up along z, and the launch's other offsets carry the grid's size. See pieces.cpp.
#define GROUPS ((long)get_global_offset(1))
#define GROUPS_Y ((long)get_global_offset(0))
#define GROUP_X ((long)(get_global_id(2) % GROUPS))
#define GROUP_Y ((long)(get_global_id(2) / GROUPS % GROUPS_Y))
#define GROUP_Z ((long)(get_global_id(2) / GROUPS / GROUPS_Y))

// The whole launch shares 0 <= i < count, a stretch to each task.
#define FOR_EACH(i, count)                                                              \
  for (long i = (count) * GROUP_X / GROUPS, i##_end = (count) * (GROUP_X + 1) / GROUPS; \
       i < i##_end; ++i)

// Qualifies an array that is read through indices. It keeps the compiler from gather instructions,
// which the microcode of many Intel processors makes slower than separate loads.
#define SCATTERED volatile
