// A launch does one step for all the fronts of a level of the tree, with a group for each task.

// A work-item takes several entries at a time. A load cannot pass a store, so the loads come first.
INLINE void eliminate_in_block(const factor_job* job, const block* b, const pivot_block* d) {
  enum { SEVERAL = 4 };
  const int next = d->first + d->size;
  ROLLED
  for (int side = 0; side < job->sides; ++side) {
    ROLLED
    for (int at = next * PANEL + ITEM; at < b->width * PANEL; at += SEVERAL * GROUP) {
      scalar made[SEVERAL];
      UNROLLED(is_storing, 2) UNROLLED(e, SEVERAL) {
        const int c = (uint)(at + e * GROUP) / PANEL, i = (uint)(at + e * GROUP) % PANEL;
        const bool is_inside = i >= c && i < b->width;
        const int row = is_inside ? i : next, col = is_inside ? c : next;
        if (is_storing) {
          if (is_inside) *in_block(b, side, row, col) = made[e];
          continue;
        }
        scalar first, second;
        find_multipliers(job, b, d, side, col, &first, &second);
        const scalar entry = is_inside ? *in_block(b, side, row, col) : ZERO;
        made[e] = minus_product(minus_product(entry, *in_block(b, side, row, d->first), first),
                                *in_block(b, side, row, next - 1), second);
      }
    }
  }
}

// Adds what a child has for a row of its parent, in the COLUMNS from `left` on. `own` is that row
// of the child's contribution, and `rows` gives the parent's for each.
INLINE void add_child(const frontal* child, int side, global const int* rows, int own, int left,
                      scalar sums[COLUMNS]) {
  global const scalar* terms = contribution_side(child, side);
  int c = first_reaching(rows, own, left);
  UNROLLED(k, COLUMNS) {
    const bool has_column = c <= own && rows[fewer(c, own)] == left + k;
    sums[k] += has_column ? terms[packed_at(child->order - child->pivots, own, c)] : ZERO;
    c += has_column;
  }
}

// Sets columns `from` to `to`. A work-item adds up all that the children have for part of a row, in
// a fixed order, so no child needs a barrier.
MANY_REGISTERS KERNEL assemble(FACTOR_PARAMETERS) {
  const factor_job job = FACTOR_JOB;
  const int4 task = tasks[first_task + GROUP_X];
  const frontal f = open_front(&job, task.x);
  const int from = task.y, to = task.z, side = task.w, height = f.order - from;
  global const int* starts = gather_starts + fronts[task.x].gathers;
  FOR_GROUP(at, 0, (to - from + COLUMNS - 1) / COLUMNS * height) {
    const int i = from + (int)at % height, left = from + (int)at / height * COLUMNS;
    scalar sums[COLUMNS];
    UNROLLED(k, COLUMNS) sums[k] = ZERO;
    for (int e = starts[i], end = i < left ? 0 : starts[i + 1]; e < end; ++e) {
      const frontal child = open_front(&job, gathered[e].x);
      const int first_row = fronts[gathered[e].x].rows;
      add_child(&child, side, parent_rows + first_row, gathered[e].y - first_row, left, sums);
    }
    UNROLLED(k, COLUMNS)
      if (left + k < fewer(to, i + 1)) column_of(&f, side, left + k)[i - left - k] = sums[k];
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

enum {
  A_SHARE = (BLOCK_ROWS * DEPTH + GROUP - 1) / GROUP,
  B_SHARE = (BLOCK_COLS * DEPTH + GROUP - 1) / GROUP,
};

// Fills the slabs with pivots' columns `first` to `end`, and then zeros: A from the side's rows
// after `top`, and B from the other's after `left`, times D. All the loads wait for memory together.
INLINE void fill_slabs(const factor_job* job, const frontal* f, int side, int top, int left,
                       int first, int end, local scalar* slab_a, local scalar* slab_b) {
  global const scalar *own = factor_side(f, side), *other = factor_side(f, other_side(job, side));
  scalar a[A_SHARE], b[B_SHARE], diagonal[B_SHARE];
  int partner[B_SHARE];
  UNROLLED(e, A_SHARE) {
    const int at = ITEM + e * GROUP, i = top + at % BLOCK_ROWS, k = first + at / BLOCK_ROWS;
    a[e] = k < end && i < f->order ? own[packed_at(f->order, i, k)] : ZERO;
  }
  UNROLLED(e, B_SHARE) {
    const int at = ITEM + e * GROUP, j = left + at % BLOCK_COLS, k = first + at / BLOCK_COLS;
    const bool is_inside = k < end && j < f->order;
    b[e] = is_inside ? other[packed_at(f->order, j, k)] : ZERO;
    diagonal[e] = is_inside ? f->factor[packed_size(f->order, k)] : ZERO;
    partner[e] = is_inside ? job->pivots[f->first + k].partner : 0;
  }
  UNROLLED(e, A_SHARE) {
    const int at = ITEM + e * GROUP;
    if (at < BLOCK_ROWS * DEPTH) slab_a[at / BLOCK_ROWS * A_PITCH + at % BLOCK_ROWS] = a[e];
  }
  UNROLLED(e, B_SHARE) {
    const int at = ITEM + e * GROUP, j = left + at % BLOCK_COLS, k = first + at / BLOCK_COLS;
    scalar entry = times(b[e], diagonal[e]);
    if (partner[e] != 0)
      entry = plus_product(entry, other[packed_at(f->order, j, k + partner[e])],
                           job->pivots[f->first + k].across);
    if (at < BLOCK_COLS * DEPTH)
      slab_b[at / BLOCK_COLS * B_PITCH + at % BLOCK_COLS] = mirror_of(job, entry);
  }
}

// Updates the block whose corner is (from, to). A panel updates only the columns after it in its
// span, a whole span those of the later pivots, and all the pivots the contribution. So the larger
// parts take fewer passes.
MANY_REGISTERS KERNEL update(FACTOR_PARAMETERS) {
  const factor_job job = FACTOR_JOB;
  const int4 task = tasks[first_task + GROUP_X];
  const frontal f = open_front(&job, task.x);
  const int top = task.y, left = task.z, side = task.w;
  const bool is_last = left >= f.pivots;
  const int end = is_last ? f.pivots : ((int)panel + 1) * PANEL;
  const bool ends_span = end % SPAN == 0;
  const int right = is_last ? f.order : ends_span ? f.pivots : fewer(f.pivots, (end / SPAN + 1) * SPAN);
  local scalar slab_a[DEPTH * A_PITCH], slab_b[DEPTH * B_PITCH];
  scalar sum[TILE_COLS][TILE_ROWS];
  UNROLLED(j, TILE_COLS)
    UNROLLED(i, TILE_ROWS) sum[j][i] = ZERO;

  int first = is_last ? 0 : end - (ends_span ? SPAN : PANEL);
  do {
    fill_slabs(&job, &f, side, top, left, first, end, slab_a, slab_b);
    SYNC();
    const bool is_idle = top + tile_row(0) >= f.order || left + tile_column(0) >= right;
    multiply_slabs(slab_a, slab_b, fewer(end - first, DEPTH), is_idle, sum);
    SYNC();
    first += DEPTH;
  } while (first < end);

  // A load cannot pass a store, so the loads all come first.
  UNROLLED(is_storing, 2) UNROLLED(j, TILE_COLS) {
    const int col = left + tile_column(j);
    global scalar* column = column_of(&f, side, fewer(col, right - 1)) - col;
    UNROLLED(i, TILE_ROWS) {
      const int row = top + tile_row(i);
      const bool is_kept = col < right && row >= col && row < f.order;
      if (!is_storing) sum[j][i] = (is_kept ? column[row] : ZERO) - sum[j][i];
      else if (is_kept) column[row] = sum[j][i];
    }
  }
}
