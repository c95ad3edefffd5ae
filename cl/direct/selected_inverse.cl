// The entries of the inverse that lie in each front, from the root down (Takahashi's equations).
// They make a `square`. Its rows and columns below the pivots are in the parent's square, and the
// others follow from those by solves with this front's factor alone.
//
// A square is stored in strips of columns, which are the right-hand sides of those solves: first
// the pivots' strips, and then the others. Side 1 has the transpose, and a Hermitian matrix has the
// conjugate. Of the pivots' columns, only the lower triangle is found. A work-item has columns of
// its own, so no step needs a barrier.

// As square_record in selected_inverse.cpp. A negative address is in the group's own room.
typedef struct {
  long address;
  int parent, first_wanted;
} square_record;

enum { STRIP = STRIDE * LANES };

typedef struct {
  // That of the front at hand.
  global const stored* factor;
  global const front* fronts;
  global const square_record* records;
  global const int *rows, *parent_rows, *counting;
  global const pivot* pivots;
  global lanes *squares, *room;
  int sides, hermitian, swapped;
} inverse_job;

typedef struct {
  global lanes* data;
  int pivots, order, inner_strips, strips;
} square;

INLINE square open_square(const inverse_job* job, int number) {
  global const front* f = job->fronts + number;
  const long address = job->records[number].address;
  const int inner = (f->pivots + STRIP - 1) / STRIP;
  const square opened = {address < 0 ? job->room + ~address : job->squares + address, f->pivots,
                         f->order, inner, inner + (f->order - f->pivots + STRIP - 1) / STRIP};
  return opened;
}

INLINE global lanes* strip_of(const square* z, int side, int strip) {
  return z->data + (long)(side * z->strips + strip) * z->order * STRIDE;
}

// In a row of a strip. The imaginary part is LANES further on.
INLINE global real* in_row(global lanes* row, uint column) {
  return (global real*)(row + column / LANES) + column % LANES;
}
INLINE void set_element(global real* p, scalar value) {
  p[(PARTS - 1) * LANES] = imaginary_part(value);
  p[0] = real_part(value);
}

// Row 0 of a column.
INLINE global real* column_in(const square* z, int side, int j) {
  const uint place = j < z->pivots ? j : j - z->pivots + z->inner_strips * STRIP;
  return in_row(strip_of(z, side, place / STRIP), place % STRIP);
}

INLINE scalar element_of(const inverse_job* job, global const real* column, long i, bool mirrored) {
  global const real* p = column + i * STRIP * PARTS;
  const scalar value = from_parts(p[0], p[(PARTS - 1) * LANES]);
  return mirrored && job->hermitian ? conjugate(value) : value;
}

INLINE trapezoid side_of_factor(const inverse_job* job, int number, int side) {
  global const front* f = job->fronts + number;
  const trapezoid t = {job->factor + side * packed_size(f->order, f->pivots),
                       0, f->pivots, f->order,
                       job->swapped && side == 0 ? job->pivots + f->first : (global const pivot*)0,
                       job->counting + f->pivots};
  return t;
}

INLINE void clear_rows(global lanes* x, int from, int to) {
  for (long i = from; i < to; ++i) UNROLLED(v, VECTORS) x[i * STRIDE + v] = spread(ZERO);
}

// The first of a strip's columns that are this work-item's, and their number.
#define OWN_COLUMN (ITEM * VECTORS * LANES)
enum { OWN_COLUMNS = VECTORS * LANES };

INLINE void gather_from_parent(const inverse_job* job, int number, const square* z, int side,
                               int first, global lanes* x) {
  const square above = open_square(job, job->records[number].parent);
  global const int* rows = job->parent_rows + job->fronts[number].rows;
  const int count = z->order - z->pivots;
  int places[OWN_COLUMNS];
  global const real* columns[OWN_COLUMNS];
  UNROLLED(c, OWN_COLUMNS) {
    places[c] = rows[fewer(first + c, count - 1)];
    columns[c] = column_in(&above, side, places[c]);
  }
  for (int i = 0; i < count; ++i) {
    global lanes* row = x + (long)(z->pivots + i) * STRIDE;
    if (i >= first + OWN_COLUMNS) {
      UNROLLED(c, OWN_COLUMNS) set_element(in_row(row, c), element_of(job, columns[c], rows[i], false));
      continue;
    }
    global const real* across = column_in(&above, job->sides - 1 - side, rows[i]);
    UNROLLED(c, OWN_COLUMNS) {
      const bool is_upper = rows[i] < places[c];
      set_element(in_row(row, c), element_of(job, is_upper ? across : columns[c],
                                             is_upper ? places[c] : rows[i], is_upper));
    }
  }
}

// Sets the right-hand sides of a strip of the pivots' columns, from the panel at `start` on: the
// unit vectors after the way forward, over what the other strips found of the rows below.
INLINE void start_inner_strip(const inverse_job* job, int number, const square* z, int side,
                              int first, int start, global lanes* x) {
  clear_rows(x, start, z->pivots);
  UNROLLED(c, OWN_COLUMNS) {
    if (first + c < z->pivots) set_element(in_row(x + (long)(first + c) * STRIDE, c), ONE);
  }
  for (int i = z->pivots; i < z->order; ++i) {
    global const real* across = column_in(z, job->sides - 1 - side, i);
    UNROLLED(c, OWN_COLUMNS)
      set_element(in_row(x + (long)i * STRIDE, c),
                  element_of(job, across, fewer(first + c, z->pivots - 1), true));
  }
  const trapezoid t = side_of_factor(job, number, side);
  for (int top = start, each = panel_width(t.pivots); top < t.pivots; top += each)
    push_panel(&t, top, fewer(each, t.pivots - top), t.pivots, x);
  for (int i = start; i < z->pivots; ++i)
    divide_row(job->pivots + job->fronts[number].first + i, job->hermitian, x + (long)i * STRIDE);
}

INLINE void find_strip(const inverse_job* job, int number, const square* z, int side, int strip) {
  global lanes* x = strip_of(z, side, strip) + ITEM * VECTORS;
  int start = 0;
  if (strip < z->inner_strips) {
    const int each = panel_width(z->pivots);
    start = strip * STRIP / each * each;
    start_inner_strip(job, number, z, side, strip * STRIP + OWN_COLUMN, start, x);
  } else {
    clear_rows(x, 0, z->pivots);
    gather_from_parent(job, number, z, side, (strip - z->inner_strips) * STRIP + OWN_COLUMN, x);
  }
  const trapezoid t = side_of_factor(job, number, job->sides - 1 - side);
  pull_panels(&t, start, x);
}

// A wanted entry is its row and column in the front, and its place in the result.
INLINE void pick_entries(const inverse_job* job, int number, const square* z, int from, int to,
                         global const int* wanted, global const real* row_scales,
                         global const real* column_scales, matrix result) {
  global const front* f = job->fronts + number;
  const trapezoid t = {job->factor, f->first, f->pivots, f->order, 0, job->rows + f->rows};
  FOR_GROUP(k, from, to) {
    const int i = wanted[3 * k], j = wanted[3 * k + 1];
    const scalar value = element_of(job, column_in(z, i < j ? job->sides - 1 : 0, fewer(i, j)),
                                    more(i, j), i >= j);
    put(result, wanted[3 * k + 2], 0,
        (job->hermitian && i == j ? from_real(real_part(value)) : value) *
            column_scales[unknown_of(&t, i)] * row_scales[unknown_of(&t, j)]);
  }
}

// A task is (front, from, to, side), for strips or for wanted entries. With SUBTREES, `from` is the
// first of its fronts.
MANY_REGISTERS KERNEL invert_fronts(
    HEAP_PARAMETERS, global const front* fronts, global const square_record* records,
    global const int* rows, global const int* parent_rows, global const int* counting,
    global const pivot* pivots, global lanes* squares, long rooms, long room_each, long sides,
    long hermitian, long swapped, global const int* wanted, global const real* scales, long n,
    global scalar* result_buffer, global const long* result_table, long8 result_view,
    global const int4* tasks, long first_task, long task_count, long stage, global int* counter) {
  const heap h = HEAP_BUFFERS;
  const matrix result = open_any(result_buffer, result_table, result_view);
  const bool whole = CPU_SHAPE && stage == SUBTREES;
#if CPU_SHAPE
  FOR_TICKETS(ticket, task_count, counter)
#else
  const long ticket = GROUP_X;
#endif
  {
    const int4 task = tasks[first_task + ticket];
    for (int number = task.x; number >= (whole ? task.y : task.x); --number) {
      const inverse_job job = {in_heap(&h, fronts[number].factor), fronts, records, rows,
                               parent_rows, counting, pivots, squares,
                               squares + rooms + GROUP_X * room_each, (int)sides, (int)hermitian,
                               (int)swapped};
      const square z = open_square(&job, number);
      const int count = whole ? z.strips * job.sides : stage == STRIPS;
      for (int k = count - 1; k >= 0; --k)
        find_strip(&job, number, &z, whole ? k % job.sides : task.w, whole ? k / job.sides : task.y);
      if (stage != STRIPS)
        pick_entries(&job, number, &z, whole ? records[number].first_wanted : task.y,
                     whole ? records[number + 1].first_wanted : task.z, wanted, scales,
                     scales + (sides - 1) * n, result);
    }
  }
}
