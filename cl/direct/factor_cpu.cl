// A task factors a whole subtree of fronts, or does its share of one step of a large front.

INLINE void eliminate_in_block(const factor_job* job, const block* b, const pivot_block* d) {
  for (int side = 0; side < job->sides; ++side)
    for (int c = d->first + d->size; c < b->width; ++c) {
      scalar first, second;
      find_multipliers(job, b, d, side, c, &first, &second);
      global scalar* column = in_block(b, side, c, c);
      const int count = b->width - c;
      for (int k = 0; k < d->size; ++k) {
        global const scalar* x = in_block(b, side, c, d->first + k);
        const scalar factor = k == 0 ? first : second;
        int i = 0;
        ROLLED
        for (; i + LANES <= count; i += LANES)
          store_adjacent(column + i, lanes_minus_product(load_adjacent(column + i),
                                                         load_adjacent(x + i), spread(factor)));
        ROLLED
        for (; i < count; ++i) column[i] = minus_product(column[i], x[i], factor);
      }
    }
}

INLINE void clear_columns(const frontal* f, int side, int from, int to) {
  global scalar* first = column_of(f, side, from);
  const long count = packed_size(f->order - from, to - from);
  for (long i = 0; i < count; ++i) first[i] = ZERO;
}

// to[rows[i] - rows[0]] += terms[i]. Rows come in runs, which move as vectors.
INLINE void add_column(global scalar* to, global const scalar* terms, global const int* rows,
                       int count) {
  const int top = rows[0];
  int i = 0;
  ROLLED
  for (; i + LANES <= count; i += LANES) {
    global scalar* p = to + (rows[i] - top);
    if (rows[i + LANES - 1] - rows[i] == LANES - 1) {
      store_adjacent(p, lanes_plus(load_adjacent(p), load_adjacent(terms + i)));
    } else {
      UNROLLED(k, LANES) to[rows[i + k] - top] += terms[i + k];
    }
  }
  ROLLED
  for (; i < count; ++i) to[rows[i] - top] += terms[i];
}

INLINE void assemble(const factor_job* job, int number, const frontal* f, int side, int from,
                     int to) {
  if (from < f->pivots) clear_columns(f, side, from, fewer(to, f->pivots));
  if (to > f->pivots) clear_columns(f, side, more(from, f->pivots), to);
  add_entries(job, f, side, from, to);
  for (int c = job->fronts[number].child; c >= 0; c = job->fronts[c].sibling) {
    const frontal child = open_front(job, c);
    const int order = child.order - child.pivots;
    global const int* rows = job->parent_rows + job->fronts[c].rows;
    global const scalar* terms = contribution_side(&child, side);
    for (int j = from == 0 ? 0 : first_reaching(rows, order, from); j < order && rows[j] < to; ++j)
      add_column(column_of(f, side, rows[j]), terms + packed_size(order, j), rows + j, order - j);
  }
}

// A panel, and its rows below the diagonal block in strips: for each side the factor's, and then
// the mirror image of those times D.
typedef struct {
  int start, width, rows;
  long pitch;
  global lanes* strips;
} staged_panel;

INLINE global lanes* strips_of(const staged_panel* p, int side, int times_d) {
  const long strips = (p->rows + TILE_ROWS - 1) / TILE_ROWS;
  return p->strips + (2 * side + times_d) * strips * p->pitch * VECTORS;
}

INLINE lanes lanes_mirror_of(const factor_job* job, lanes a) {
  return job->hermitian ? lanes_conjugate(a) : a;
}

// Finds one strip of the panel, from row `top` of those below the block.
INLINE void solve_strip(const factor_job* job, const frontal* f, const staged_panel* p, int side,
                        int top) {
  const long order = f->order - p->start;
  const int count = fewer(p->rows - top, TILE_ROWS);
  global scalar* a = column_of(f, side, p->start) + p->width + top;
  global const pivot* pivots = job->pivots + f->first + p->start;
  global lanes* x = strips_of(p, side, 0) + in_strips(top, 0, p->pitch);
  global lanes* w = strips_of(p, side, 1) + in_strips(top, 0, p->pitch);
  for (int c = 0; c < p->width; ++c) {
    const int source = c + (side == job->sides - 1 ? pivots[c].source : 0);
    global const scalar* from = a + packed_at(order, 0, source);
    PREFETCH(from + 2 * TILE_ROWS);
    UNROLLED(v, VECTORS)
      w[c * VECTORS + v] =
          (v + 1) * LANES <= count ? lanes_mirror_of(job, load_adjacent(from + v * LANES))
                                   : spread(ZERO);
    ROLLED
    for (int i = count & -LANES; i < count; ++i)
      set_staged(staged_at(w, 0, i, c), mirror_of(job, from[i]));
  }
  substitute_packed(w, column_of(f, other_side(job, side), p->start), order, p->width);
  // Fill decays, and products that underflow are very slow on many processors.
  for (int k = 0; k < (job->negligible > 0 ? p->width * VECTORS : 0); ++k) {
    const reals size = lanes_magnitude(w[k]), least = (reals)job->negligible;
    w[k] = lanes_where_equal(size < least ? least : size, job->negligible, spread(ZERO), w[k]);
  }
  reals largest = 0;
  for (int c = 0; c < p->width; ++c) {
    global scalar* to = a + packed_at(order, 0, c);
    const int partner = c + pivots[c].partner;
    const lanes own = spread(pivots[c].inverse), across = spread(-pivots[c].inverse_across);
    UNROLLED(v, VECTORS) {
      const lanes solved =
          lanes_minus_product(lanes_times(lanes_mirror_of(job, w[c * VECTORS + v]), own),
                              lanes_mirror_of(job, w[partner * VECTORS + v]), across);
      x[c * VECTORS + v] = solved;
      largest = lanes_magnitude(solved) > largest ? lanes_magnitude(solved) : largest;
      if ((v + 1) * LANES <= count) store_adjacent(to + v * LANES, solved);
    }
    ROLLED
    for (int i = count & -LANES; i < count; ++i) to[i] = staged_value(staged_at(x, 0, i, c));
  }
  if (all_at_most(largest, limit_of(job, side))) return;
  ROLLED
  for (int at = 0; at < p->width * count; ++at)
    test_entry(job, side, f->first + p->start + at / count,
               magnitude(staged_value(staged_at(x, 0, at % count, at / count))));
}

// Adds what lies in the lower triangle of a tile whose corner is `below` rows under the diagonal,
// and of which `rows` by `cols` exist.
INLINE void add_tile(global scalar* columns[TILE_COLS], int below, int rows, int cols,
                     lanes tile[TILE_COLS][VECTORS]) {
  if (below >= TILE_COLS - 1 && rows >= TILE_ROWS) {
    UNROLLED(j, TILE_COLS)
      UNROLLED(v, VECTORS) {
        global scalar* p = columns[j] + (below - j + v * LANES);
        store_adjacent(p, lanes_plus(load_adjacent(p), tile[j][v]));
      }
    return;
  }
  scalar edge[TILE_COLS][TILE_ROWS];
  UNROLLED(j, TILE_COLS)
    UNROLLED(v, VECTORS) store_private(&edge[j][v * LANES], tile[j][v]);
  const int end = fewer(rows, TILE_ROWS);
  UNROLLED(j, TILE_COLS) {
    if (j >= cols) break;
    int i = more(j - below, 0);
    ROLLED
    for (; i + LANES <= end; i += LANES) {
      global scalar* p = columns[j] + (below - j + i);
      store_adjacent(p, lanes_plus(load_adjacent(p), load_private(&edge[j][i])));
    }
    ROLLED
    for (; i < end; ++i) columns[j][below - j + i] += edge[j][i];
  }
}

// Updates columns `from` to `to` of those after the panel. `from` starts a strip. A block of the
// panel's rows stays in L2 while the columns pass.
INLINE void update(const factor_job* job, const frontal* f, const staged_panel* p, int side,
                   int from, int to) {
  global const lanes* x = strips_of(p, side, 0);
  global lanes* w = strips_of(p, other_side(job, side), 1);
  for (int top = from; top < p->rows; top += BLOCK_ROWS) {
    const int bottom = fewer(top + BLOCK_ROWS, p->rows);
    for (int j = from; j < fewer(to, bottom); j += TILE_COLS) {
      const factors b = rows_in_strips(w, p->pitch, j, false);
      global scalar* columns[TILE_COLS];
      UNROLLED(r, TILE_COLS)
        columns[r] = column_of(f, side, p->start + p->width + fewer(j + r, p->rows - 1));
      for (int i = more(top, j - j % TILE_ROWS); i < bottom; i += TILE_ROWS) {
        lanes tile[TILE_COLS][VECTORS];
        UNROLLED(r, TILE_COLS)
          UNROLLED(v, VECTORS) {
            PREFETCH((size_t)columns[r] + (i - j - r + (v + 1) * LANES - 1) * sizeof(scalar));
            tile[r][v] = spread(ZERO);
          }
        subtract_products(tile, x + in_strips(i, 0, p->pitch), &b, p->width);
        add_tile(columns, i - j, p->rows - i, p->rows - j, tile);
      }
    }
  }
}

// One stage of a panel, or with SUBTREES all three.
INLINE void work_on_panel(const factor_job* job, const frontal* f, const staged_panel* p, int stage,
                          int from, int to, local block_notes* notes) {
  if (stage == SUBTREES || stage == FACTOR_BLOCK) {
    const block b = {column_of(f, 0, p->start), packed_size(f->order, f->pivots),
                     f->order - p->start, p->width};
    factor_block(job, &b, f->first + p->start, notes);
  }
  for (int side = 0; side < job->sides && (stage == SUBTREES || stage == SOLVE_ROWS); ++side)
    for (int top = from; top < fewer(to, p->rows); top += TILE_ROWS)
      solve_strip(job, f, p, side, top);
  for (int side = 0; side < job->sides && (stage == SUBTREES || stage == UPDATE); ++side)
    update(job, f, p, side, from, fewer(to, p->rows));
}

// With SUBTREES a task's `from` is the first of its fronts.
KERNEL factor_fronts(FACTOR_PARAMETERS) {
  const factor_job job = FACTOR_JOB;
  local block_notes notes;
  const bool whole = stage == SUBTREES;
  FOR_TICKETS(ticket, task_count, counter) {
    const int4 task = tasks[first_task + ticket];
    for (int number = whole ? task.y : task.x; number <= task.x; ++number) {
      if (gives_up && PEEK(tallies + FIRST_FAULT) != -1) break;
      const frontal f = open_front(&job, number);
      const int from = whole ? 0 : task.y, to = whole ? f.order : task.z;
      for (int side = 0; side < job.sides && (whole || stage == ASSEMBLE); ++side)
        assemble(&job, number, &f, side, from, to);
      const int each = panel_width(f.pivots);
      const int end = whole ? f.pivots : (int)panel * each + (stage != ASSEMBLE);
      for (int start = (int)panel * each; start < end; start += each) {
        const int width = fewer(each, f.pivots - start);
        const staged_panel p = {start, width, f.order - start - width, width | 1,
                                (global lanes*)locate(&job, fronts[number].staging)};
        work_on_panel(&job, &f, &p, (int)stage, from, to, &notes);
      }
    }
  }
}
