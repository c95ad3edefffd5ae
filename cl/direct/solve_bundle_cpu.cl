// One front's part of a solve for a bundle of right-hand sides. The bundle's rows are the columns
// of a strip, so the work is done in a product's register tile.

INLINE void solve_forward(const trapezoid* t, global lanes* x, global scalar* room) {
  for (int start = 0, each = panel_width(t->pivots); start < t->pivots; start += each) {
    const int width = fewer(each, t->pivots - start), order = t->order - start;
    global lanes* strip = x + (long)(t->first + start) * VECTORS;
    global const stored* columns = t->data + packed_size(t->order, start);
    swap_unknowns(t, start, width, strip, false);
    substitute_packed(strip, columns, order, width);
    for (int i = width; i < order; i += TILE_COLS) {
      lanes tile[TILE_COLS][VECTORS];
      UNROLLED(r, TILE_COLS)
        UNROLLED(v, VECTORS) tile[r][v] = spread(ZERO);
      subtract_packed(tile, strip, columns, order, i, order - 1, width);
      UNROLLED(r, TILE_COLS) {
        if (i + r >= order) break;
        global lanes* row = x + unknown_of(t, start + i + r) * VECTORS;
        UNROLLED(v, VECTORS) row[v] = lanes_plus(row[v], tile[r][v]);
      }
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
  global lanes* own = x + (long)(t->first + j) * VECTORS;
  global const stored* columns[TILE_COLS];
  lanes tile[TILE_COLS][VECTORS];
  UNROLLED(r, TILE_COLS) {
    columns[r] = t->data + packed_at(t->order, j, j + fewer(r, count - 1));
    UNROLLED(v, VECTORS) tile[r][v] = own[fewer(r, count - 1) * VECTORS + v];
  }
  const long pivots = t->pivots - j, order = t->order - j;
  ROLLED
  for (long i = count; i < pivots; ++i) subtract_row(tile, own + i * VECTORS, columns, i);
  ROLLED
  for (long i = pivots; i < order; ++i)
    subtract_row(tile, x + (long)t->below[i - pivots] * VECTORS, columns, i);
  UNROLLED(k, TILE_COLS) {
    const int r = TILE_COLS - 1 - k;
    if (r >= count) continue;
    UNROLLED(v, VECTORS) own[r * VECTORS + v] = tile[r][v];
    UNROLLED(s, TILE_COLS) {
      if (s >= r) continue;
      const lanes factor = spread(widened(columns[s][r]));
      UNROLLED(v, VECTORS) tile[s][v] = lanes_minus_product(tile[s][v], tile[r][v], factor);
    }
  }
}

INLINE void solve_backward(const trapezoid* t, global lanes* x, global scalar* room) {
  const int each = panel_width(t->pivots);
  for (int start = (t->pivots - 1) / each * each; start >= 0; start -= each) {
    const int end = fewer(start + each, t->pivots);
    for (int j = start + (end - start - 1) / TILE_COLS * TILE_COLS; j >= start; j -= TILE_COLS)
      pull_columns(t, j, fewer(end - j, TILE_COLS), x);
    swap_unknowns(t, start, end - start, x + (long)(t->first + start) * VECTORS, true);
  }
}
