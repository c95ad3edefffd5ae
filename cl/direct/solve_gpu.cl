// A launch does one step for all the fronts of a level, on a span of their pivots. A group has a
// task and a bundle. Every front has slots, which its parent gathers.

#define BEGIN_TASK                                        \
  if (is_extra_item()) return;                            \
  const heap h = HEAP_BUFFERS;                            \
  const int4 task = tasks[first_task + GROUP_X];          \
  const trapezoid t = OPEN_TRAPEZOID(task.x, rows);       \
  global scalar* x = unknowns + GROUP_Y * height * WIDTH; \
  const int first = (int)span * SPAN, end = fewer(first + SPAN, t.pivots)

// Where the way forward keeps row i of a front.
INLINE long slot_of(global const front* f, int i) {
  return i < f->pivots ? f->first + i : f->slots + (i - f->pivots);
}

// The slots follow the matrix's rows in the order of `rows`.
KERNEL gather_slots(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  global const front* f = fronts + task.x;
  FOR_GROUP(at, (long)task.y * WIDTH, (long)task.z * WIDTH) {
    const int i = (int)(at / WIDTH), v = (int)(at % WIDTH);
    global scalar* own = x + slot_of(f, i) * WIDTH + v;
    scalar sum = i < t.pivots ? *own : ZERO;
    for (int e = gather_starts[f->gathers + i]; e < gather_starts[f->gathers + i + 1]; ++e)
      sum += x[((long)f->slots - f->rows + gathered[e].y) * WIDTH + v];
    *own = sum;
  }
}

// Solves with the span's triangle, a panel at a time. On the way back, `l` and `y` hold the panel
// transposed and reversed, which makes it a lower triangle again.
KERNEL solve_triangles(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  local scalar l[PANEL * PANEL], y[PANEL * WIDTH];
  local int places[PANEL];
  global scalar* own = x + (long)t.first * WIDTH;
  int left = (end - first + PANEL - 1) / PANEL;
  do {
    --left;
    const int start = backward ? first + left * PANEL : (end - 1) / PANEL * PANEL - left * PANEL;
    const int width = fewer(end - start, PANEL), last = start + width - 1;
    FOR_GROUP(at, 0, width * PANEL) {
      const int j = (int)at / PANEL, i = fewer(more(at % PANEL, j), width - 1);
      l[at] = widened(t.data[backward ? packed_at(t.order, last - j, last - i)
                                      : packed_at(t.order, start + i, start + j)]);
    }
    FOR_GROUP(at, 0, width * WIDTH) {
      const int c = (int)at / WIDTH, row = backward ? last - c : start + c;
      const int source = t.swaps ? row + t.swaps[row].source : row;
      y[at] = own[(backward ? row : source) * WIDTH + at % WIDTH];
      if (at % WIDTH == 0) places[c] = backward ? source : row;
    }
    int j = 0;
    do {
      SYNC_ALL();
      FOR_GROUP(at, (j + 1) * WIDTH, width * WIDTH)
        y[at] = minus_product(y[at], l[j * PANEL + at / WIDTH], y[j * WIDTH + at % WIDTH]);
    } while (++j < width);

    FOR_GROUP(at, 0, width * WIDTH) own[places[at / WIDTH] * WIDTH + at % WIDTH] = y[at];
    FOR_GROUP(at, (backward ? first : last + 1) * WIDTH, (backward ? start : end) * WIDTH) {
      const long i = at / WIDTH;
      scalar sum = own[at];
      for (int c = 0; c < width; ++c) {
        const long place =
            backward ? packed_at(t.order, places[c], i) : packed_at(t.order, i, places[c]);
        sum = minus_product(sum, widened(t.data[place]), y[c * WIDTH + at % WIDTH]);
      }
      own[at] = sum;
    }
    SYNC_ALL();
  } while (left > 0);
}

// Takes the span's unknowns out of rows `from` to `to`.
KERNEL push_rows(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  // With a sparse B, nothing has reached most spans.
  long reached = (long)(t.first + first) * WIDTH;
  const long past = (long)(t.first + end) * WIDTH;
  while (reached < past && is_zero(x[lesser(reached, past - 1)])) ++reached;
  FOR_GROUP(i, task.y, reached < past ? task.z : 0) {
    global scalar* row = x + slot_of(fronts + task.x, (int)i) * WIDTH;
    scalar sums[WIDTH];
    UNROLLED(v, WIDTH) sums[v] = row[v];
    for (int j = first; j < end; ++j) {
      const scalar factor = widened(t.data[packed_at(t.order, i, j)]);
      UNROLLED(v, WIDTH)
        sums[v] = minus_product(sums[v], factor, x[(long)(t.first + j) * WIDTH + v]);
    }
    UNROLLED(v, WIDTH) row[v] = sums[v];
  }
}

// Takes the unknowns below the span out of columns `from` to `to`, with a team for each.
KERNEL pull_columns(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  local scalar scratch[GROUP];
  const int j = task.y + ITEM / TEAM, place = ITEM % TEAM;
  int v = 0;
  do {
    scalar sum = ZERO;
    for (int i = end + place; i < (j < task.z ? t.order : 0); i += TEAM)
      sum = plus_product(sum, widened(t.data[packed_at(t.order, i, j)]),
                         x[unknown_of(&t, i) * WIDTH + v]);
    sum = team_sum(sum, TEAM, scratch);
    if (place == v % TEAM && j < task.z) x[(long)(t.first + j) * WIDTH + v] -= sum;
  } while (++v < WIDTH);
}
