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

INLINE int row_in(triangle t, int slot) { return CPU_SHAPE ? slot : t.order[slot]; }
INLINE int slot_of(triangle t, int row) { return CPU_SHAPE ? row : t.slots[row]; }

// The rows that a group takes at a time. See `task` in schedule.hpp.
typedef struct {
  int first_slot, end_slot, team, longest;
} task;

// The slot that this work-item's team starts with. In the GPU shape it is the team's only one, and
// may be past the task's end.
INLINE int first_slot_of(task rows) {
  return rows.first_slot + (int)team_of(ITEM, team_size(rows.team));
}
