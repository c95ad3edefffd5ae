// A group's place in the whole grid, which is GROUPS by GROUPS_Y by any depth. A launch may be one
// piece of the grid. Its offsets along x and z tell where it starts, and the one along y carries
// the grid's width. See pieces.cpp. In a group of one, GROUP_X has to seem to depend on the
// work-item: see pocl_entry.cl.
#define GROUPS ((long)get_global_offset(1))
#define GROUPS_Y ((long)get_num_groups(1))
#define GROUP_X \
  ((long)(GROUP == 1 ? get_global_id(0) : get_global_offset(0) / GROUP + get_group_id(0)))
#define GROUP_Y ((long)get_group_id(1))
#define GROUP_Z ((long)get_global_id(2))

// The whole launch shares 0 <= i < count, neighbouring i to neighbouring work-items.
#define FOR_EACH(i, count) for (long i = GROUP_X * GROUP + ITEM; i < (count); i += GROUPS * GROUP)

// Qualifies an array that is read through indices, for the CPU shape's sake.
#define SCATTERED
