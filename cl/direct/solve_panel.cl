// Solves with a front's panels for a bundle of right-hand sides. The bundle's rows are the columns
// of a strip, so the work is done in a product's register tile.

// The way forward through one panel, for the front's rows before `end`.
INLINE void push_panel(const trapezoid* t, int start, int width, int end, global lanes* x) {
  const int order = t->order - start, rows = end - start;
  global lanes* strip = x + (long)(t->first + start) * STRIDE;
  global const stored* columns = t->data + packed_size(t->order, start);
  swap_unknowns(t, start, width, strip, false);
  substitute_packed(strip, columns, order, width);
  for (int i = width; i < rows; i += TILE_COLS) {
    lanes tile[TILE_COLS][VECTORS];
    UNROLLED(r, TILE_COLS)
      UNROLLED(v, VECTORS) tile[r][v] = spread(ZERO);
    subtract_packed(tile, strip, columns, order, i, rows - 1, width);
    UNROLLED(r, TILE_COLS) {
      if (i + r >= rows) continue;
      global lanes* row = x + unknown_of(t, start + i + r) * STRIDE;
      UNROLLED(v, VECTORS) row[v] = lanes_plus(row[v], tile[r][v]);
    }
  }
}

INLINE void subtract_row(lanes tile[TILE_COLS][VECTORS], global const lanes* row,
                         global const stored* columns[TILE_COLS], long i) {
  UNROLLED(r, TILE_COLS) {
    const lanes factor = spread(widened(columns[r][i]));
    UNROLLED(v, VECTORS) tile[r][v] = lanes_minus_product(tile[r][v], row[v], factor);
  }
}

INLINE void pull_columns(const trapezoid* t, int j, int count, global lanes* x) {
  global lanes* own = x + (long)(t->first + j) * STRIDE;
  global const stored* columns[TILE_COLS];
  lanes tile[TILE_COLS][VECTORS];
  UNROLLED(r, TILE_COLS) {
    columns[r] = t->data + packed_at(t->order, j, j + fewer(r, count - 1));
    UNROLLED(v, VECTORS) tile[r][v] = own[fewer(r, count - 1) * STRIDE + v];
  }
  const long pivots = t->pivots - j, order = t->order - j;
  ROLLED
  for (long i = count; i < pivots; ++i) subtract_row(tile, own + i * STRIDE, columns, i);
  ROLLED
  for (long i = pivots; i < order; ++i)
    subtract_row(tile, x + (long)t->below[i - pivots] * STRIDE, columns, i);
  UNROLLED(k, TILE_COLS) {
    const int r = TILE_COLS - 1 - k;
    if (r >= count) continue;
    UNROLLED(v, VECTORS) own[r * STRIDE + v] = tile[r][v];
    UNROLLED(s, TILE_COLS) {
      if (s >= r) continue;
      const lanes factor = spread(widened(columns[s][r]));
      UNROLLED(v, VECTORS) tile[s][v] = lanes_minus_product(tile[s][v], tile[r][v], factor);
    }
  }
}

// The way back, as far as the panel at `last`.
INLINE void pull_panels(const trapezoid* t, int last, global lanes* x) {
  const int each = panel_width(t->pivots);
  for (int start = (t->pivots - 1) / each * each; start >= last; start -= each) {
    const int end = fewer(start + each, t->pivots);
    for (int j = start + (end - start - 1) / TILE_COLS * TILE_COLS; j >= start; j -= TILE_COLS)
      pull_columns(t, j, fewer(end - j, TILE_COLS), x);
    swap_unknowns(t, start, end - start, x + (long)(t->first + start) * STRIDE, true);
  }
}
