// What all steps of a factorization are given. A task is (front, from, to, side).

#define FACTOR_PARAMETERS                                                                         \
  HEAP_PARAMETERS, global const front *fronts, global const int *parent_rows,                     \
      global const int *gather_starts, global const int2 *gathered,                               \
      global const int *entry_starts, global const int *entry_rows, global const scalar *entries, \
      global const int *pivot_sizes, global pivot *pivots, global uint *tallies, long kind,       \
      long hermitian, scalar tolerance, scalar boost, scalar limit, scalar small,                 \
      global const int4 *tasks, long first_task, long task_count, long stage, long panel,         \
      global int *counter, long rooms, long room_each, long gives_up

typedef struct {
  heap h;
  long room;
  global const front* fronts;
  // For each row of a contribution, that row of the parent.
  global const int* parent_rows;
  // The matrix's own entries, for each side of each column, with their rows in the front.
  global const int *entry_starts, *entry_rows;
  global const scalar* entries;
  // Null unless a search has chosen the pivots: see pivot_search.hpp.
  global const int* pivot_sizes;
  global pivot* pivots;
  global uint* tallies;
  int kind, sides, hermitian;
  // No entry of L may be over the `limit`. A `small` pivot may be zero but for rounding.
  // CPU shape: an entry of L D up to `negligible` becomes zero.
  real tolerance, boost, limit, small, negligible;
} factor_job;

#define FACTOR_JOB                                                                           \
  {HEAP_BUFFERS, rooms + GROUP_X * room_each, fronts, parent_rows, entry_starts, entry_rows, \
   entries, pivot_sizes, pivots, tallies, (int)kind, kind == LU ? 2 : 1, (int)hermitian,     \
   real_part(tolerance), real_part(boost), real_part(limit), real_part(small),             \
   gives_up ? (real)0x1p-55f : 0}

INLINE real limit_of(const factor_job* job, int side) {
  return side == 0 ? job->limit : ROW_SLACK * job->limit;
}

// The threshold test, for an entry in this column of a side's factor.
INLINE void test_entry(const factor_job* job, int side, int column, real size) {
  if (size > limit_of(job, side)) atomic_min(job->tallies + FIRST_UNSTABLE, (uint)column);
}

// A negative address is in the room that a group has to itself.
INLINE global scalar* locate(const factor_job* job, long place) {
  return in_heap(&job->h, place < 0 ? job->room + ~place : place);
}

INLINE scalar mirror_of(const factor_job* job, scalar a) {
  return job->hermitian ? conjugate(a) : a;
}
INLINE int other_side(const factor_job* job, int side) { return job->sides - 1 - side; }

typedef struct {
  global scalar *factor, *contribution;
  int first, pivots, order;
} frontal;

INLINE frontal open_front(const factor_job* job, int number) {
  global const front* f = job->fronts + number;
  const frontal opened = {locate(job, f->factor), locate(job, f->contribution), f->first, f->pivots,
                          f->order};
  return opened;
}

INLINE global scalar* factor_side(const frontal* f, int side) {
  return f->factor + side * packed_size(f->order, f->pivots);
}
INLINE global scalar* contribution_side(const frontal* f, int side) {
  return f->contribution + side * packed_size(f->order - f->pivots, f->order - f->pivots);
}

// Element (j, j) of a side, which the rest of column j follows.
INLINE global scalar* column_of(const frontal* f, int side, int j) {
  return j < f->pivots
             ? factor_side(f, side) + packed_size(f->order, j)
             : contribution_side(f, side) + packed_size(f->order - f->pivots, j - f->pivots);
}

// Adds the matrix's own entries to the pivots' columns among `from` to `to`.
INLINE void add_entries(const factor_job* job, const frontal* f, int side, int from, int to) {
  FOR_GROUP(j, from, fewer(to, f->pivots)) {
    global scalar* column = column_of(f, side, (int)j);
    global const int* starts = job->entry_starts + (f->first + j) * job->sides + side;
    for (int e = starts[0], end = starts[1]; e < end; ++e)
      column[job->entry_rows[e] - j] += job->entries[e];
  }
}
