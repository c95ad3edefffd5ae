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

#define OPEN_TRAPEZOID(number, below)                                                        \
  open_trapezoid(&h, fronts + (number), side, swapped ? pivots : (global const pivot*)0, below)

// Row i of B is row `places[i]` of the unknowns. On its way in or `back` it is multiplied by its
// scale, or divided by it. Either array may be null.
KERNEL move_unknowns(global scalar* b_buffer, global const long* b_table, long8 b_view,
                     long n, long cols, global const int* places, global const real* scales,
                     long first_scale, long divides, global part* unknowns, long height,
                     long back) {
  const matrix b = open_any(b_buffer, b_table, b_view);
  FOR_EACH(at, (n + PART_COLUMNS - 1) / PART_COLUMNS) {
    const long top = at * PART_COLUMNS;
    ROLLED
    for (int v = 0; v < WIDTH; ++v) {
      const long j = (GROUP_Y * WIDTH + v) * PART_COLUMNS;
      part square[PART_COLUMNS];
      UNROLLED(k, PART_COLUMNS) square[k] = ZERO_PART;
      if (!back && j < cols) get_square(b, top, j, n - top, cols - j, square);
      for (int k = 0; k < lesser(n - top, PART_COLUMNS); ++k) {
        const long place = places ? places[top + k] : top + k;
        global part* own = unknowns + (GROUP_Y * height + place) * WIDTH + v;
        real size = scales ? scales[first_scale + place] : 1;
        if (divides) size = 1 / size;
        const scalar scale = from_real(size);
        if (back) square[k] = part_times(*own, scale); else *own = part_times(square[k], scale);
      }
      if (back && j < cols) put_square(b, top, j, n - top, cols - j, square);
    }
  }
}

KERNEL divide_by_pivots(long n, global const pivot* pivots, long hermitian, global part* unknowns,
                        long height) {
  FOR_EACH(i, n) divide_row(pivots + i, hermitian != 0, unknowns + (GROUP_Y * height + i) * WIDTH);
}

// For a Cholesky factorization, whose pivots are positive.
KERNEL divide_by_roots(long n, global const pivot* pivots, global part* unknowns, long height) {
  FOR_EACH(i, n) {
    const scalar root = from_real(sqrt(real_part(widened(pivots[i].inverse))));
    global part* row = unknowns + (GROUP_Y * height + i) * WIDTH;
    UNROLLED(v, WIDTH) row[v] = part_times(row[v], root);
  }
}
