// What solves do with a factor. A row of their unknowns is WIDTH `part`s, and rows are STRIDE apart.

// One side of a front's factor.
typedef struct {
  global const stored* data;
  int first, pivots, order;
  // Null if this side has no swaps.
  global const pivot* swaps;
  // For each row below the pivots, where its unknown is.
  global const int* below;
} trapezoid;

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

// Solves with the block of D that starts at `p`, if one does. For a Hermitian matrix the result is
// conjugated, so that the way back needs only the transpose of L.
INLINE void divide_row(global const pivot* p, bool hermitian, global part* row) {
  const int k = p->partner;
  if (k >= 0) UNROLLED(v, WIDTH) {
    const part own = hermitian ? part_conjugate(row[v]) : row[v];
    const part next = hermitian ? part_conjugate(row[k * STRIDE + v]) : row[k * STRIDE + v];
    const part alone = part_times(own, widened(p->inverse));
    if (k > 0)
      row[STRIDE + v] = part_plus(part_times(next, widened(p[k].inverse)),
                                  part_times(own, widened(p[k].inverse_across)));
    row[v] = k > 0 ? part_plus(alone, part_times(next, widened(p->inverse_across))) : alone;
  }
}
