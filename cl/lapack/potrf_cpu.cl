// Cholesky of the lower triangle, by the steps of look_ahead.cl.

// Finds columns j to j + TILE_COLS of the strip that starts at row `top` and has `cols`.
INLINE void factor_tile(global lanes* strips, long pitch, long top, long j, long cols) {
  global lanes* strip = strips + in_strips(top, 0, pitch);
  const factors l = rows_in_strips(strips, pitch, j, true);
  lanes tile[TILE_COLS][VECTORS];
  reduce_tile(tile, strip, j, cols, &l);
  UNROLLED(r, TILE_COLS) {
    if (j + r >= cols) break;
    global lanes* column = strip + (j + r) * VECTORS;
    if (j >= top) {
      UNROLLED(v, VECTORS) column[v] = tile[r][v];
    }
    const scalar pivot = factor_at(&l, r, j + r);
    const real root = j >= top ? root_of(pivot) : real_part(pivot);
    UNROLLED(v, VECTORS) column[v] = tile[r][v] = lanes_scaled(tile[r][v], 1 / root);
    UNROLLED(s, TILE_COLS) {
      if (s <= r) continue;
      const lanes factor = spread(factor_at(&l, s, j + r));
      UNROLLED(v, VECTORS) tile[s][v] = lanes_minus_product(tile[s][v], tile[r][v], factor);
    }
    if (j >= top) set_staged(staged_at(strips, pitch, j + r, j + r), from_real(root));
  }
}

// Stores what lies on and below the diagonal of the strip that starts at row `top`.
INLINE void store_lower(matrix a, global lanes* strip, long top, long rows, long cols) {
  store_strip(from(a, top, 0), rows, lesser(top, cols), strip);
  for (long j = top; j < cols; ++j) {
    long i = j - top;
    ROLLED
    for (; i < rows && (i % LANES != 0 || a.layout != COLUMN_MAJOR); ++i)
      put(a, top + i, j, staged_value(staged_at(strip, 0, i, j)));
    for (; i < rows; i += LANES) put_lanes(a, top + i, j, rows - i, strip[in_strips(i, j, 0)]);
  }
}

// Factors the first n columns of m rows, a strip at a time, so that each is read and written once.
// The pivots are noted as those of rows `base` on.
INLINE void factor_panel(matrix a, long m, long n, global lanes* strips, global uint* code,
                         long base) {
  const long pitch = pitch_for(n);
  for (long top = 0; top < m; top += TILE_ROWS) {
    const long rows = lesser(m - top, TILE_ROWS), cols = lesser(top + TILE_ROWS, n);
    global lanes* strip = strips + in_strips(top, 0, pitch);
    load_strips(from(a, top, 0), rows, cols, pitch, strip);
    for (long j = 0; j < cols; j += TILE_COLS) {
      if (top + TILE_ROWS < m) prefetch_tile(from(a, top + TILE_ROWS, j));
      factor_tile(strips, pitch, top, j, cols);
    }
    store_lower(a, strip, top, rows, cols);
    for (long j = top; j < cols; ++j)
      note_pivot(code, base + j, staged_value(staged_at(strips, pitch, j, j)), true);
  }
}

KERNEL potrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
             long order, long first, long done, long width, long count, long most_work,
             global uint* codes, long first_code, global int* counter,
             global lanes* last_panel, global lanes* next_panel, long room_each) {
  const long tasks = done == 0 ? count : count_tasks(order - first, width);
  task_start last = {0, 0};
  FOR_TICKETS(task, tasks, counter) {
    const long member = done == 0 ? task : 0;
    const long n = rows_of(a_table, a_view, member, order) - first;
    const matrix a = from(as_stored(sized_member(a_buffer, a_table, a_view, member, A_LAYOUT)),
                          first, first);
    if (done > 0) {
      const long left = start_of_task(&last, task, n, width);
      global lanes* rows = last_panel + in_strips(done + left, 0, pitch_for(done));
      subtract_strips(from(a, left, left), n - left, end_of_task(left, n, width) - left, 0, rows,
                      rows, true, done);
    }
    if (done == 0 ? work_within(n, n, n, most_work) : task == 0)
      factor_panel(a, n, lesser(width, n), next_panel + (done == 0 ? GROUP_X * room_each : 0),
                   codes + first_code + member, first);
  }
}
