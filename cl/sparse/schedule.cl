// The tasks of a schedule that one launch has. A group gets them from next_task(), to which it
// gives the one that it has just finished, or -1, and two words of local memory.
typedef struct {
  global const int* needs;
  global uint* progress;
  long first_task, end_task, dealing, wait_limit;
} schedule;

// Group g takes every GROUPS-th task from first + g.
INLINE long next_by_position(schedule plan, long done) {
  return done < 0 ? plan.first_task + GROUP_X : done + GROUPS;
}
