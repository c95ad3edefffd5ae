// Sums down the columns of each member. The groups of one GROUP_Y share the rows of every so many
// columns, and leave partial sums, which a later launch or the host adds up.

// A matrix whose layout is found out as the kernel runs.
INLINE matrix open_columns(global scalar* buffer, global const long* table, long8 view) {
  return member_of(buffer, table, view, GROUP_Z, view.s1 == 1 ? COLUMN_MAJOR : GENERAL);
}

// The sum of conj(x) y.
KERNEL sum_products(global scalar* x_buffer, global const long* x_table, long8 x_view,
                    global scalar* y_buffer, global const long* y_table, long8 y_view,
                    long rows, long cols, global scalar* partial_sums) {
  local scalar scratch[GROUP];
  const matrix x = open_columns(x_buffer, x_table, x_view);
  const matrix y = open_columns(y_buffer, y_table, y_view);
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    lanes sum = spread(ZERO);
    FOR_EACH(at, (rows + LANES - 1) / LANES) {
      const long i = at * LANES;
      sum = lanes_minus_product(sum, lanes_conjugate(get_lanes(x, i, j, rows - i)),
                                get_lanes(y, i, j, rows - i));
    }
    store_partial_sum(ZERO - lanes_sum(sum), GROUP_Z * cols + j, partial_sums, scratch);
  }
}

// Blue's three sums of squares, which neither overflow nor underflow. Numbers above `limit` are
// multiplied by `shrink` and go to the first, those below 1 / limit are divided by it and go to the
// last, and the rest go to the middle one.
INLINE void add_squares(reals sums[3], reals values, real limit, real shrink) {
  const reals size = fabs(values);
  const reals large = size > limit ? size * shrink : (reals)0;
  const reals small = size < 1 / limit ? size * (1 / shrink) : (reals)0;
  const reals medium = size > limit ? (reals)0 : size < 1 / limit ? (reals)0 : size;
  sums[0] += large * large;
  sums[1] += medium * medium;
  sums[2] += small * small;
}

INLINE void add_lanes_squares(reals sums[3], lanes values, real limit, real shrink) {
  add_squares(sums, lanes_real_part(values), limit, shrink);
  if (PARTS > 1) add_squares(sums, lanes_imaginary_part(values), limit, shrink);
}

KERNEL sum_squares(global scalar* x_buffer, global const long* x_table, long8 x_view,
                   long rows, long cols, scalar limit, scalar shrink, global scalar* partial_sums) {
  local scalar scratch[GROUP];
  const matrix x = as_stored(open_columns(x_buffer, x_table, x_view));
  for (long j = GROUP_Y; j < cols; j += GROUPS_Y) {
    reals sums[3] = {(reals)0, (reals)0, (reals)0};
    FOR_EACH(at, (rows + LANES - 1) / LANES) {
      add_lanes_squares(sums, get_lanes(x, at * LANES, j, rows - at * LANES), real_part(limit),
                        real_part(shrink));
    }
    UNROLLED(k, 3) {
      store_partial_sum(lanes_sum(lanes_from_real(sums[k])), (GROUP_Z * cols + j) * 3 + k,
                        partial_sums, scratch);
    }
  }
}

INLINE scalar whole_sum(global const scalar* partial_sums, long which, long parts) {
  scalar sum = ZERO;
  for (long k = 0; k < parts; ++k) sum += partial_sums[which * parts + k];
  return sum;
}

KERNEL finish_dots(global const scalar* partial_sums, long parts, long count,
                   global scalar* dots, long offset, long increment) {
  FOR_EACH(j, count) dots[offset + j * increment] = whole_sum(partial_sums, j, parts);
}

KERNEL finish_norms(global const scalar* partial_sums, long parts, long count, scalar shrink,
                    global real* norms, long offset, long increment) {
  FOR_EACH(j, count) {
    real roots[3];
    UNROLLED(k, 3) roots[k] = sqrt(real_part(whole_sum(partial_sums, 3 * j + k, parts)));
    norms[offset + j * increment] =
        hypot(roots[0] / real_part(shrink), hypot(roots[1], roots[2] * real_part(shrink)));
  }
}
