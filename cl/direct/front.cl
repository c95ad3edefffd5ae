// A sparse matrix is factored as L D M^T, where L and M have unit diagonals. M is L or its
// conjugate unless the kind is LU. A front has a side for each of them that is stored: side 0 is
// its lower triangle, and side 1 the transpose of its upper. A side is packed, column after column
// from the diagonal down. Its pivots' columns are the factor, and the rest its contribution.
//
// A planned factorization seeks pivots in the diagonal block of a panel of columns, and then tests
// them against the whole front. Their swaps are not applied to the panels before it, so a solve
// applies them panel by panel.

// As front_record in front_plan.hpp.
typedef struct {
  long factor, contribution, staging;
  int first, pivots, order, rows, child, sibling, slots, gathers;
} front;

// A column j of D, which has blocks of one and two rows. `partner` is the offset to the block's
// other column, or 0, and the entries `across` are in that row. `source` is the offset to the row
// that the pivot was in before the swaps.
typedef struct {
  stored inverse, inverse_across, across;
  int source, partner;
} pivot;

// The factors and the contributions are in a heap of several buffers. An address names the buffer
// above bit BUFFER_SHIFT.
#define HEAP_PARAMETERS                                                                   \
  global stored *heap0, global stored *heap1, global stored *heap2, global stored *heap3, \
      global stored *heap4, global stored *heap5, global stored *heap6, global stored *heap7
#define HEAP_BUFFERS {heap0, heap1, heap2, heap3, heap4, heap5, heap6, heap7}

typedef struct {
  global stored *b0, *b1, *b2, *b3, *b4, *b5, *b6, *b7;
} heap;

INLINE global stored* in_heap(const heap* h, long place) {
  const int k = (int)(place >> BUFFER_SHIFT);
  global stored* low = k & 2 ? (k & 1 ? h->b3 : h->b2) : (k & 1 ? h->b1 : h->b0);
  global stored* high = k & 2 ? (k & 1 ? h->b7 : h->b6) : (k & 1 ? h->b5 : h->b4);
  return (k & 4 ? high : low) + (place & ((1L << BUFFER_SHIFT) - 1));
}

// Unlike min and max, these take arguments of different types, such as an int and a long.
INLINE int fewer(int a, int b) { return a < b ? a : b; }
INLINE int more(int a, int b) { return a > b ? a : b; }

// The elements in the first columns of a packed triangle.
INLINE long packed_size(long order, long columns) {
  return columns * order - (columns * (columns - 1) >> 1);
}

// Where its element (i, j) is. What follows a column is itself a packed triangle.
INLINE long packed_at(long order, long i, long j) { return packed_size(order, j) + i - j; }

// The width of a front's panels, which is even. The CPU shape makes them alike, since a thin one
// would cost a whole pass over the front.
INLINE int panel_width(int pivots) {
  if (!CPU_SHAPE || pivots <= PANEL) return PANEL;
  const int panels = (pivots + PANEL - 1) / PANEL;
  return ((pivots + panels - 1) / panels + 1) & ~1;
}

// The first place in a rising list whose value is at least `wanted`.
INLINE int first_reaching(global const int* rising, int count, int wanted) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = (low + high) >> 1;
    if (rising[middle] < wanted) low = middle + 1; else high = middle;
  }
  return low;
}
