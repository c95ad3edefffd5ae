// A launch does one step for all the fronts of a level, on a span of their pivots. A group has a
// task and a bundle. Every front has slots, which its parent gathers.

#define BEGIN_TASK                                        \
  const heap h = HEAP_BUFFERS;                            \
  const int4 task = tasks[first_task + GROUP_X];          \
  const trapezoid t = OPEN_TRAPEZOID(task.x, rows);       \
  global scalar* x = unknowns + GROUP_Y * height * WIDTH; \
  const int first = (int)span * SPAN, end = fewer(first + SPAN, t.pivots)

// A load does not pass the test of its loop, so each round makes several, which wait for memory
// together. Those past the end repeat the last.
enum { AT_ONCE = PARTS > 1 ? 4 : 8 };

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

typedef struct {
  // The span's unknowns. A panel's are taken to `y`, and go from there to `found`.
  scalar unknowns[SPAN * WIDTH], y[PANEL * WIDTH], found[PANEL * WIDTH];
  // On the way back, these hold the panel transposed and reversed: a lower triangle again.
  scalar l[PANEL * PANEL];
  int places[PANEL];
} span_memory;

// Each work-item finds the STEP unknowns from j on for itself, and then takes them out of its rows.
INLINE void substitute_step(local span_memory* shared, int j, int width) {
  for (int at = j * WIDTH + ITEM; at < width * WIDTH; at += GROUP) {
    const int i = at / WIDTH, v = at % WIDTH;
    scalar known[STEP], own = shared->y[at];
    UNROLLED(k, STEP) {
      const int row = fewer(j + k, i);
      known[k] = shared->y[row * WIDTH + v];
      UNROLLED(c, STEP) {
        if (c < k) known[k] = minus_product(known[k], shared->l[fewer(j + c, i) * PANEL + row], known[c]);
      }
      own = j + k < i ? minus_product(own, shared->l[row * PANEL + i], known[k]) : own;
    }
    (i < j + STEP ? shared->found : shared->y)[at] = own;
  }
}

// The pieces of a span's column that are fetched ahead.
enum { LINES = (SPAN + 7) / 8 };

// Solves with the span's triangle, a panel at a time.
MANY_REGISTERS KERNEL solve_triangles(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  local span_memory shared;
  global scalar* own = x + (long)(t.first + first) * WIDTH;
  const int count = end - first;
  // The span starts a packed triangle of this order.
  const int order = t.order - first;
  global const stored* data = t.data + packed_size(t.order, first);
  for (int at = ITEM; at < count * LINES; at += GROUP) {
    const int j = at / LINES, i = at % LINES * 8;
    if (i >= j && i < count) PREFETCH(data + packed_at(order, i, j));
  }
  for (int at = ITEM; at < count * WIDTH; at += GROUP) shared.unknowns[at] = own[at];
  int left = (count + PANEL - 1) / PANEL;
  do {
    --left;
    const int start = (backward ? left : (count - 1) / PANEL - left) * PANEL;
    const int width = fewer(count - start, PANEL), last = start + width - 1;
    SYNC_ALL();
    for (int at = ITEM; at < width * PANEL; at += 4 * GROUP) {
      stored loaded[4];
      UNROLLED(k, 4) {
        const int j = fewer((at + k * GROUP) / PANEL, width - 1);
        const int i = fewer(more((at + k * GROUP) % PANEL, j), width - 1);
        loaded[k] = data[packed_at(order, backward ? last - j : start + i, backward ? last - i : start + j)];
      }
      UNROLLED(k, 4) if (at + k * GROUP < width * PANEL) shared.l[at + k * GROUP] = widened(loaded[k]);
    }
    for (int at = ITEM; at < width * WIDTH; at += GROUP) {
      const int c = at / WIDTH, row = backward ? last - c : start + c;
      const int source = t.swaps ? row + t.swaps[first + row].source : row;
      shared.y[at] = shared.unknowns[(backward ? row : source) * WIDTH + at % WIDTH];
      if (at % WIDTH == 0) shared.places[c] = backward ? source : row;
    }
    int j = 0;
#ifdef cl_intel_required_subgroup_size
    // Intel's compiler spills without this, and Rusticl 22.3 aborts with it.
    ROLLED
#endif
    do {
      SYNC();
      substitute_step(&shared, j, width);
    } while ((j += STEP) < width);
    SYNC();

    for (int at = ITEM; at < width * WIDTH; at += GROUP)
      own[shared.places[at / WIDTH] * WIDTH + at % WIDTH] = shared.found[at];
    FOR_GROUP(at, (backward ? 0 : last + 1) * WIDTH, (backward ? start : count) * WIDTH) {
      const int i = (int)at / WIDTH;
      scalar sum = shared.unknowns[at];
      ROLLED
      for (int c = 0; c < width; c += AT_ONCE) {
        stored loaded[AT_ONCE];
        UNROLLED(k, AT_ONCE) {
          const int place = shared.places[fewer(c + k, width - 1)];
          loaded[k] = data[packed_at(order, backward ? place : i, backward ? i : place)];
        }
        UNROLLED(k, AT_ONCE) {
          const scalar known = shared.found[fewer(c + k, width - 1) * WIDTH + (int)at % WIDTH];
          sum = c + k < width ? minus_product(sum, widened(loaded[k]), known) : sum;
        }
      }
      shared.unknowns[at] = sum;
    }
  } while (left > 0);
}

// Takes each team's sums out of a row of the unknowns, which is null for a team that has none.
INLINE void subtract_sums(scalar sums[WIDTH], int team, global scalar* row, local scalar* scratch) {
  int v = 0;
  do {
    const scalar sum = team_sum(sums[0], team, scratch);
    UNROLLED(next, WIDTH - 1) sums[next] = sums[next + 1];
    if (row && place_in(team) == (v & (team - 1))) row[v] -= sum;
  } while (++v < WIDTH);
}

INLINE void add_multiple(scalar sums[WIDTH], bool counts, stored factor, global const scalar* row) {
  UNROLLED(v, WIDTH) {
    const scalar more_terms = plus_product(sums[v], widened(factor), row[v]);
    sums[v] = counts ? more_terms : sums[v];
  }
}

INLINE bool is_empty(global const scalar* row) {
  bool has_none = true;
  UNROLLED(v, WIDTH) has_none &= is_zero(row[v]);
  return has_none;
}

// Takes the span's unknowns out of rows `from` to `to`. The task's last number is the team for each.
MANY_REGISTERS KERNEL push_rows(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  local scalar scratch[GROUP];
  const int team = team_size(task.w), i = task.y + (int)team_of(ITEM, team);
  global const scalar* known = x + (long)t.first * WIDTH;
  scalar sums[WIDTH];
  UNROLLED(v, WIDTH) sums[v] = ZERO;
  // With a sparse B, nothing has reached most spans.
  int reached = first + place_in(team);
  while (reached < end && is_empty(known + fewer(reached, end - 1) * WIDTH)) reached += team;
  ROLLED
  for (int j = reached; j < (i < task.z ? end : 0); j += AT_ONCE * team) {
    stored loaded[AT_ONCE];
    UNROLLED(k, AT_ONCE) loaded[k] = t.data[packed_at(t.order, i, fewer(j + k * team, end - 1))];
    UNROLLED(k, AT_ONCE)
      add_multiple(sums, j + k * team < end, loaded[k], known + fewer(j + k * team, end - 1) * WIDTH);
  }
  subtract_sums(sums, team, i < task.z ? x + slot_of(fronts + task.x, i) * WIDTH : 0, scratch);
}

// Takes the unknowns below the span out of columns `from` to `to`, with such a team for each.
MANY_REGISTERS KERNEL pull_columns(SOLVE_PARAMETERS) {
  BEGIN_TASK;
  local scalar scratch[GROUP];
  const int team = team_size(task.w), j = task.y + (int)team_of(ITEM, team);
  scalar sums[WIDTH];
  UNROLLED(v, WIDTH) sums[v] = ZERO;
  ROLLED
  for (int i = end + place_in(team); i < (j < task.z ? t.order : 0); i += AT_ONCE * team) {
    stored loaded[AT_ONCE];
    int rows_read[AT_ONCE];
    UNROLLED(k, AT_ONCE) {
      const int row = fewer(i + k * team, t.order - 1);
      loaded[k] = t.data[packed_at(t.order, row, j)];
      rows_read[k] = (int)unknown_of(&t, row);
    }
    UNROLLED(k, AT_ONCE)
      add_multiple(sums, i + k * team < t.order, loaded[k], x + (long)rows_read[k] * WIDTH);
  }
  subtract_sums(sums, team, j < task.z ? x + (long)(t.first + j) * WIDTH : 0, scratch);
}
