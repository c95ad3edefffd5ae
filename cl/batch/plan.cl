// A group solves LANES members at a time, one in each lane of its vectors. All follow the same
// lists, which batch_plan.hpp describes. Their array begins with the place of each.
typedef struct {
  global const int* lists;
  // For factors, the usual size of each unknown, in the order of the pivots.
  global const real* units;
  long size, given, entries, levels, stored;
} plan;

INLINE global const int* list_of(plan p, int which) { return p.lists + p.lists[which]; }

// A group's own memory. `b` is in the caller's order, and the other vectors in the pivots'.
typedef struct {
  global lanes *given, *a, *lower, *upper, *reciprocals, *b, *x, *r, *d;
  // Only an iteration has these. `first` is M r at the start of the last run.
  global lanes *units, *first, *more;
  local scalar* scratch;
} room;

// After A's entries comes a zero, for those that the factors fill in.
INLINE room room_at(global lanes* start, plan p, bool collects, local scalar* scratch) {
  global lanes* a = start + (collects ? p.given : 0);
  global lanes* lower = a + p.entries + 1;
  global lanes* vectors = lower + 2 * p.stored;
  const room made = {start,
                     a,
                     lower,
                     lower + p.stored,
                     vectors,
                     vectors + p.size,
                     vectors + 2 * p.size,
                     vectors + 3 * p.size,
                     vectors + 4 * p.size,
                     vectors + 5 * p.size,
                     vectors + 6 * p.size,
                     vectors + 7 * p.size,
                     scratch};
  return made;
}
