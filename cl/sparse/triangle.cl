// A sparse triangle without its diagonal, in the library's own storage.

// Slot s holds row order[s], whose entries are starts[s] to starts[s + 1], in order of column.
// In the GPU shape the slots go level by level. In the CPU shape a row's slot is its number.
typedef struct {
  global const int* order;
  global const int* slots;
  global const int* starts;
  global const int* columns;
  global scalar* values;
} triangle;

#define TRIANGLE(t)                                                                \
  global const int *t##_order, global const int *t##_slots, global const int *t##_starts, \
      global const int *t##_columns, global scalar *t##_values
#define OPEN_TRIANGLE(t) const triangle t = {t##_order, t##_slots, t##_starts, t##_columns, t##_values}

INLINE int row_in(triangle t, int slot) { return CPU_SHAPE ? slot : t.order[slot]; }
INLINE int slot_of(triangle t, int row) { return CPU_SHAPE ? row : t.slots[row]; }

// The rows that a group takes at a time. See `task` in schedule.hpp.
typedef struct {
  int first_slot, end_slot, team, longest;
} task;

// Runs the statement that follows for each `slot` of a task. On a GPU each team has one slot, and
// those past the task's end come too, so that they reach the barriers.
#if CPU_SHAPE
#define FOR_SLOTS(slot, rows) for (int slot = (rows).first_slot; slot < (rows).end_slot; ++slot)
#else
#define FOR_SLOTS(slot, rows) const int slot = (rows).first_slot + TEAM_OF(ITEM);
#endif
