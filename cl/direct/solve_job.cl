// What all steps of a solve with fronts are given. The unknowns are in bundles of right-hand sides.
// A row of a bundle is WIDTH `part`s, and its rows are the matrix's, in the factors' order, and
// then slots in which a front leaves what it adds to the rows below its pivots.

#define SOLVE_PARAMETERS                                                                      \
  HEAP_PARAMETERS, global const front *fronts, global const int *parent_rows,                 \
      global const int *gather_starts, global const int2 *gathered, global const int *rows,   \
      global const int *targets, global const pivot *pivots, global part *unknowns,           \
      long height, long bundles, long side, long swapped, long backward,                      \
      global const int4 *tasks, long first_task, long task_count, long span, long shares,     \
      global int *counter, global scalar *rooms, long room_each

// One side of a front's factor.
typedef struct {
  global const stored* data;
  int first, pivots, order;
  // Null if this side has no swaps.
  global const pivot* swaps;
  // For each row below the pivots, where its unknown is.
  global const int* below;
} trapezoid;

#define OPEN_TRAPEZOID(number, below)                                                        \
  open_trapezoid(&h, fronts + (number), side, swapped ? pivots : (global const pivot*)0, below)

INLINE trapezoid open_trapezoid(const heap* h, global const front* f, long side,
                                global const pivot* swaps, global const int* below) {
  const trapezoid t = {in_heap(h, f->factor) + side * packed_size(f->order, f->pivots),
                       f->first, f->pivots, f->order, swaps ? swaps + f->first : swaps,
                       below + f->rows};
  return t;
}

INLINE long unknown_of(const trapezoid* t, int i) {
  return i < t->pivots ? t->first + i : t->below[more(i - t->pivots, 0)];
}

// Row i of B, times its scale, is row `places[i]` of the unknowns. With no places, it is as it is.
KERNEL move_unknowns(global scalar* b_buffer, global const long* b_table, long8 b_view,
                     long n, long cols, global const int* places, global const real* scales,
                     long first_scale, global part* unknowns, long height, long back) {
  if (is_extra_item()) return;
  const matrix b = open_any(b_buffer, b_table, b_view);
  FOR_EACH(i, n) {
    const long place = places ? places[i] : i;
    global part* row = unknowns + (GROUP_Y * height + place) * WIDTH;
    const scalar scale = places ? from_real(scales[first_scale + place]) : ONE;
    UNROLLED(v, WIDTH) {
      const long j = (GROUP_Y * WIDTH + v) * PART_COLUMNS;
      if (!back) row[v] = j < cols ? part_times(get_part(b, i, fewer(j, cols - 1), cols - j), scale)
                                   : ZERO_PART;
      else if (j < cols) put_part(b, i, j, cols - j, part_times(row[v], scale));
    }
  }
}

// Solves with D. For a Hermitian matrix the result is conjugated, so that the way back needs only
// the transpose of L.
KERNEL divide_by_pivots(long n, global const pivot* pivots, long hermitian, global part* unknowns,
                        long height) {
  if (is_extra_item()) return;
  FOR_EACH(i, n) {
    global const pivot* p = pivots + i;
    const int k = p->partner;
    global part* row = unknowns + (GROUP_Y * height + i) * WIDTH;
    if (k >= 0) UNROLLED(v, WIDTH) {
      const part own = hermitian ? part_conjugate(row[v]) : row[v];
      const part next = hermitian ? part_conjugate(row[k * WIDTH + v]) : row[k * WIDTH + v];
      const part alone = part_times(own, widened(p->inverse));
      if (k > 0)
        row[WIDTH + v] = part_plus(part_times(next, widened(p[k].inverse)),
                                   part_times(own, widened(p[k].inverse_across)));
      row[v] = k > 0 ? part_plus(alone, part_times(next, widened(p->inverse_across))) : alone;
    }
  }
}
