// What refinement does with its vectors. As in reductions.cl, the groups of one GROUP_Y share the
// rows of every so many columns.

// Adds scale * D to the pairs, for a scale that is a power of two. With `chosen`, only the columns
// for which that is not zero change. With `fresh`, the low parts start from zero. In all
// three, each column is `stride` after the last.
KERNEL add_to_pairs(long rows, long cols, long stride, scalar scale, global const scalar* d,
                    global const int* chosen, long fresh, global scalar* high,
                    global scalar* low) {
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    const long column = GROUP_Z * cols + j;
    const bool changes = !chosen || chosen[column] != 0;
    FOR_EACH(i, rows) {
      const long at = column * stride + i;
      const pair sum = plus_exactly(pair_of(high[at], fresh ? ZERO : low[at]),
                                    changes ? d[at] * real_part(scale) : ZERO);
      const pair nearest = plus_exactly(pair_of(sum.high, ZERO), sum.low);
      high[at] = nearest.high;
      low[at] = nearest.low;
    }
  }
}

// Zeroes each element of r that is at most `level` times its row's size.
KERNEL drop_noise(long rows, scalar level, global const scalar* sizes, global scalar* r) {
  FOR_EACH(i, rows) r[i] = magnitude(r[i]) <= real_part(level) * real_part(sizes[i]) ? ZERO : r[i];
}

// Divides each row of Y by the power of two next below the row's size, which rounds nothing.
KERNEL equilibrate_rows(long rows, long cols, global scalar* sizes_buffer,
                        global const long* sizes_table, long8 sizes_view, global scalar* y_buffer,
                        global const long* y_table, long8 y_view) {
  const matrix sizes = open_any(sizes_buffer, sizes_table, sizes_view);
  const matrix y = open_any(y_buffer, y_table, y_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    FOR_EACH(i, rows) {
      const int bits = leading_bits(at_least_tiny(real_part(get(sizes, i, 0))));
      *address(y, i, j) /= from_leading_bits(bits >> LEADING_FRACTION_BITS << LEADING_FRACTION_BITS);
    }
  }
}

INLINE reals larger(reals a, reals b) { return b > a ? b : a; }

// The whole group must call this, as it must store_partial_sum().
INLINE void store_partial_maximum(reals values, long which, global scalar* partial,
                                  local scalar* scratch) {
  real each[LANES];
  *(unaligned_reals*)each = values;
  real most = 0;
  UNROLLED(lane, LANES) most = each[lane] > most ? each[lane] : most;
  scratch[ITEM] = from_real(most);
  for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
    SYNC();
    if (ITEM < half_way && real_part(scratch[ITEM + half_way]) > real_part(scratch[ITEM]))
      scratch[ITEM] = scratch[ITEM + half_way];
  }
  if (ITEM == 0) partial[which * GROUPS + GROUP_X] = scratch[0];
  SYNC();
}

// Leaves each group's part of FIGURES figures for each column of V, from number `first` on: Blue's
// three sums of squares; the largest |v| / w in the rows where b is not zero, and in the others;
// and the most by which a real part is negative. Without W it is 1, and without B no b is zero.
KERNEL measure_columns(global scalar* v_buffer, global const long* v_table, long8 v_view,
                       global scalar* w_buffer, global const long* w_table, long8 w_view,
                       global scalar* b_buffer, global const long* b_table, long8 b_view,
                       long rows, long cols, scalar limit, scalar shrink, long first,
                       global scalar* partial) {
  local scalar scratch[GROUP];
  const matrix v = open_columns(v_buffer, v_table, v_view);
  const matrix w = open_columns(w_buffer, w_table, w_view);
  const matrix b = open_columns(b_buffer, b_table, b_view);
  const reals none = (reals)0;
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    reals sums[3] = {none, none, none}, loaded = none, unloaded = none, negative = none;
    FOR_EACH(at, (rows + LANES - 1) / LANES) {
      const long i = at * LANES;
      const lanes values = get_lanes(v, i, j, rows - i);
      add_lanes_squares(sums, values, real_part(limit), real_part(shrink));
      negative = larger(negative, -lanes_real_part(values));
      reals ratio = lanes_magnitude(values), load = (reals)1;
      if (w_buffer)
        ratio /= larger(lanes_magnitude(get_lanes(w, i, j, rows - i)), (reals)at_least_tiny(0));
      if (b_buffer) load = lanes_magnitude(get_lanes(b, i, j, rows - i));
      loaded = larger(loaded, load == none ? none : ratio);
      unloaded = larger(unloaded, load == none ? ratio : none);
    }
    const long own = first + (GROUP_Z * cols + j) * FIGURES;
    UNROLLED(k, 3) store_partial_sum(lanes_sum(lanes_from_real(sums[k])), own + k, partial, scratch);
    store_partial_maximum(loaded, own + LOADED, partial, scratch);
    store_partial_maximum(unloaded, own + UNLOADED, partial, scratch);
    store_partial_maximum(negative, own + NEGATIVE, partial, scratch);
  }
}
