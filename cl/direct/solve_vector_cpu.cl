// One front's part of a solve for one right-hand side. It reads STEP columns of the factor side by
// side, and works on a copy of the front's unknowns in `room`.

enum { STEP = 4 };

// Points at row `top` of the columns from j on. The last of the `count` stands in for the missing.
INLINE void point_at_columns(const trapezoid* t, int j, int count, int top,
                             global const stored* columns[STEP]) {
  UNROLLED(r, STEP) columns[r] = t->data + packed_at(t->order, top, j + fewer(r, count - 1));
}

INLINE lanes load_widened(global const stored* p) {
#if WIDENS
  scalar each[LANES];
  UNROLLED(lane, LANES) each[lane] = widened(p[lane]);
  return load_private(each);
#else
  return load_adjacent(p);
#endif
}

INLINE void push_columns(const trapezoid* t, int j, int count, global scalar* y) {
  scalar solved[STEP];
  UNROLLED(r, STEP) {
    solved[r] = ZERO;
    if (r >= count) continue;
    solved[r] = y[j + r];
    UNROLLED(s, STEP) {
      if (s < r)
        solved[r] = minus_product(solved[r], widened(t->data[packed_at(t->order, j + r, j + s)]),
                                  solved[s]);
    }
    y[j + r] = solved[r];
  }
  // With a sparse b, nothing has reached most columns.
  real size = 0;
  UNROLLED(r, STEP) size += magnitude(solved[r]);
  if (size == 0) return;
  global const stored* columns[STEP];
  point_at_columns(t, j, count, j + count, columns);
  global scalar* rest = y + j + count;
  const int rows = t->order - j - count;
  int i = 0;
  ROLLED
  for (; i + LANES <= rows; i += LANES) {
    lanes sum = load_adjacent(rest + i);
    UNROLLED(r, STEP) {
      PREFETCH((size_t)(columns[r] + i) + (STEP * rows + 128) * sizeof(stored));
      sum = lanes_minus_product(sum, load_widened(columns[r] + i), spread(solved[r]));
    }
    store_adjacent(rest + i, sum);
  }
  ROLLED
  for (; i < rows; ++i) {
    scalar sum = rest[i];
    UNROLLED(r, STEP) sum = minus_product(sum, widened(columns[r][i]), solved[r]);
    rest[i] = sum;
  }
}

INLINE void pull_columns(const trapezoid* t, int j, int count, global scalar* y) {
  global const stored* columns[STEP];
  point_at_columns(t, j, count, j + count, columns);
  global const scalar* rest = y + j + count;
  const int rows = t->order - j - count;
  lanes sums[STEP];
  UNROLLED(r, STEP) sums[r] = spread(ZERO);
  int i = 0;
  ROLLED
  for (; i + LANES <= rows; i += LANES) {
    const lanes known = load_adjacent(rest + i);
    UNROLLED(r, STEP) {
      PREFETCH((size_t)(columns[r] + i) - (STEP * rows + 128) * sizeof(stored));
      sums[r] = lanes_minus_product(sums[r], load_widened(columns[r] + i), known);
    }
  }
  scalar solved[STEP];
  UNROLLED(r, STEP) solved[r] = y[j + fewer(r, count - 1)] + lanes_sum(sums[r]);
  ROLLED
  for (; i < rows; ++i)
    UNROLLED(r, STEP) solved[r] = minus_product(solved[r], widened(columns[r][i]), rest[i]);
  UNROLLED(k, STEP) {
    const int r = STEP - 1 - k;
    if (r < count) y[j + r] = solved[r];
    UNROLLED(s, STEP) {
      if (s < r && r < count)
        solved[s] = minus_product(solved[s], widened(t->data[packed_at(t->order, j + r, j + s)]),
                                  solved[r]);
    }
  }
}

INLINE void solve_forward(const trapezoid* t, global scalar* x, global scalar* room) {
  for (int i = 0; i < t->pivots; ++i) room[i] = x[t->first + i];
  for (int i = t->pivots; i < t->order; ++i) room[i] = x[t->below[i - t->pivots]];
  for (int start = 0, each = panel_width(t->pivots); start < t->pivots; start += each) {
    const int end = fewer(start + each, t->pivots);
    swap_unknowns(t, start, end - start, room + start, false);
    for (int j = start; j < end; j += STEP) push_columns(t, j, fewer(end - j, STEP), room);
  }
  for (int i = 0; i < t->pivots; ++i) x[t->first + i] = room[i];
  for (int i = t->pivots; i < t->order; ++i) x[t->below[i - t->pivots]] = room[i];
}

INLINE void solve_backward(const trapezoid* t, global scalar* x, global scalar* room) {
  for (int i = 0; i < t->pivots; ++i) room[i] = x[t->first + i];
  for (int i = t->pivots; i < t->order; ++i) room[i] = x[t->below[i - t->pivots]];
  const int each = panel_width(t->pivots);
  for (int start = (t->pivots - 1) / each * each; start >= 0; start -= each) {
    const int end = fewer(start + each, t->pivots);
    for (int j = start + (end - start - 1) / STEP * STEP; j >= start; j -= STEP)
      pull_columns(t, j, fewer(end - j, STEP), room);
    swap_unknowns(t, start, end - start, room + start, true);
  }
  for (int i = 0; i < t->pivots; ++i) x[t->first + i] = room[i];
}
