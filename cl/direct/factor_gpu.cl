// A launch does one step for all the fronts of a level of the tree, with a group for each task.

INLINE void eliminate_in_block(const factor_job* job, const block* b, const pivot_block* d) {
  const int next = d->first + d->size;
  FOR_GROUP(at, next * PANEL, b->width * PANEL) {
    const int c = (int)at / PANEL, i = (int)at % PANEL;
    for (int side = 0; side < (i >= c && i < b->width ? job->sides : 0); ++side) {
      scalar first, second;
      find_multipliers(job, b, d, side, c, &first, &second);
      local scalar* target = in_block(b, side, i, c);
      *target = minus_product(minus_product(*target, *in_block(b, side, i, d->first), first),
                              *in_block(b, side, i, next - 1), second);
    }
  }
}

// Sets columns `from` to `to`. A work-item adds up all that the children have for its rows, in a
// fixed order, so no child needs a barrier.
KERNEL assemble(FACTOR_PARAMETERS) {
  if (is_extra_item()) return;
  const factor_job job = FACTOR_JOB;
  const int4 task = tasks[first_task + GROUP_X];
  const frontal f = open_front(&job, task.x);
  const int from = task.y, to = task.z, side = task.w;
  global const int* starts = gather_starts + fronts[task.x].gathers;
  FOR_GROUP(i, from, f.order) {
    for (int j = from; j < fewer(to, i + 1); ++j) column_of(&f, side, j)[i - j] = ZERO;
    for (int e = starts[i]; e < starts[i + 1]; ++e) {
      const frontal child = open_front(&job, gathered[e].x);
      const int first_row = fronts[gathered[e].x].rows, own = gathered[e].y - first_row;
      global const int* rows = parent_rows + first_row;
      global const scalar* terms = contribution_side(&child, side);
      for (int c = first_reaching(rows, own, from); c <= own && rows[fewer(c, own)] < to; ++c)
        column_of(&f, side, rows[c])[i - rows[c]] +=
            terms[packed_at(child.order - child.pivots, own, c)];
    }
  }
  SYNC_ALL();
  add_entries(&job, &f, side, from, to);
}

enum { TRIANGLE = PANEL * (PANEL + 1) / 2 };

INLINE void move_block(const frontal* f, int side, int start, int width, local scalar* copy,
                       bool back) {
  FOR_GROUP(at, 0, width * PANEL) {
    const int j = (int)at / PANEL, i = (int)at % PANEL;
    if (i >= j && i < width) {
      global scalar* element = column_of(f, side, start + j) + (i - j);
      local scalar* held = copy + packed_at(PANEL, i, j);
      if (back) *element = *held; else *held = *element;
    }
  }
}

MANY_REGISTERS KERNEL factor_blocks(FACTOR_PARAMETERS) {
  if (is_extra_item()) return;
  const factor_job job = FACTOR_JOB;
  const frontal f = open_front(&job, tasks[first_task + GROUP_X].x);
  local scalar copy[2 * TRIANGLE];
  local block_notes notes;
  const int start = (int)panel * PANEL;
  const block b = {copy, TRIANGLE, PANEL, fewer(f.pivots - start, PANEL)};
  for (int side = 0; side < job.sides; ++side)
    move_block(&f, side, start, b.width, copy + side * TRIANGLE, false);
  factor_block(&job, &b, f.first + start, &notes);
  SYNC();
  for (int side = 0; side < job.sides; ++side)
    move_block(&f, side, start, b.width, copy + side * TRIANGLE, true);
}

// Finds rows `from` to `to` of those below the block, each in a work-item's registers.
MANY_REGISTERS KERNEL solve_rows(FACTOR_PARAMETERS) {
  if (is_extra_item()) return;
  const factor_job job = FACTOR_JOB;
  const int4 task = tasks[first_task + GROUP_X];
  const frontal f = open_front(&job, task.x);
  const int side = task.w, start = (int)panel * PANEL, width = fewer(f.pivots - start, PANEL);
  local scalar t[TRIANGLE];
  move_block(&f, other_side(&job, side), start, width, t, false);
  SYNC();
  if (task.y + ITEM >= task.z) return;

  const int order = f.order - start;
  global scalar* row = column_of(&f, side, start) + width + task.y + ITEM;
  global const pivot* d = pivots + f.first + start;
  scalar w[PANEL];
  UNROLLED(c, PANEL) {
    const int own = fewer(c, width - 1);
    const int source = own + (side == job.sides - 1 ? d[own].source : 0);
    w[c] = mirror_of(&job, row[source * order - source * (source + 1) / 2]);
  }
  UNROLLED(c, PANEL) {
    if (c >= width) continue;
    UNROLLED(j, PANEL) {
      if (j < c) w[c] = minus_product(w[c], w[j], t[packed_at(PANEL, c, j)]);
    }
  }
  UNROLLED(c, PANEL) {
    if (c >= width) continue;
    const scalar partner = d[c].partner > 0   ? w[(c + 1) % PANEL]
                           : d[c].partner < 0 ? w[(c + PANEL - 1) % PANEL]
                                              : ZERO;
    const scalar entry = plus_product(times(mirror_of(&job, w[c]), d[c].inverse),
                                      mirror_of(&job, partner), d[c].inverse_across);
    *row = entry;
    test_entry(&job, side, f.first + start + c, magnitude(entry));
    row += order - 1 - c;
  }
}

enum { BLOCK_ROWS = ITEMS_DOWN * HELD, BLOCK_COLS = GROUP / ITEMS_DOWN * HELD };

// Element (j, k) of the factor times D.
INLINE scalar times_pivots(const factor_job* job, const frontal* f, int side, int j, int k) {
  global const pivot* d = job->pivots + f->first + k;
  const scalar own = times(column_of(f, side, k)[j - k], *column_of(f, 0, k));
  const int partner = k + d->partner;
  if (partner == k) return own;
  return plus_product(own, column_of(f, side, partner)[j - partner], d->across);
}

// Updates the block whose corner is (from, to). A panel updates only the pivots' columns after it,
// and after the last all of them update the contribution together, in one pass over it.
MANY_REGISTERS KERNEL update(FACTOR_PARAMETERS) {
  if (is_extra_item()) return;
  const factor_job job = FACTOR_JOB;
  const int4 task = tasks[first_task + GROUP_X];
  const frontal f = open_front(&job, task.x);
  const int top = task.y, left = task.z, side = task.w;
  const bool is_last = left >= f.pivots;
  const int right = is_last ? f.order : f.pivots;
  const int end = is_last ? f.pivots : ((int)panel + 1) * PANEL;
  const int down = ITEM % ITEMS_DOWN, across = ITEM / ITEMS_DOWN;
  local scalar slab_a[DEPTH * BLOCK_ROWS], slab_b[DEPTH * BLOCK_COLS];
  scalar sum[HELD][HELD];
  UNROLLED(j, HELD)
    UNROLLED(i, HELD) sum[j][i] = ZERO;

  int first = is_last ? 0 : end - PANEL;
  do {
    const int terms = fewer(end - first, DEPTH);
    for (int at = ITEM; at < terms * BLOCK_ROWS; at += GROUP) {
      const int i = fewer(top + at % BLOCK_ROWS, f.order - 1), k = first + at / BLOCK_ROWS;
      slab_a[at] = column_of(&f, side, k)[i - k];
    }
    for (int at = ITEM; at < terms * BLOCK_COLS; at += GROUP) {
      const int j = fewer(left + at % BLOCK_COLS, right - 1), k = first + at / BLOCK_COLS;
      slab_b[at] = mirror_of(&job, times_pivots(&job, &f, other_side(&job, side), j, k));
    }
    SYNC();
    const bool has_work = top + down < f.order && left + across < right;
    for (int k = 0; k < (has_work ? terms : 0); ++k) {
      scalar column[HELD];
      UNROLLED(i, HELD) column[i] = slab_a[k * BLOCK_ROWS + down + i * ITEMS_DOWN];
      UNROLLED(j, HELD) {
        const scalar factor = slab_b[k * BLOCK_COLS + across + j * (GROUP / ITEMS_DOWN)];
        UNROLLED(i, HELD) sum[j][i] = minus_product(sum[j][i], column[i], factor);
      }
    }
    SYNC();
    first += DEPTH;
  } while (first < end);

  UNROLLED(j, HELD) {
    const int col = left + across + j * (GROUP / ITEMS_DOWN);
    global scalar* column = column_of(&f, side, fewer(col, right - 1));
    UNROLLED(i, HELD) {
      const int row = top + down + i * ITEMS_DOWN;
      if (col < right && row >= col && row < f.order) column[row - col] += sum[j][i];
    }
  }
}
