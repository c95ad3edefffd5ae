// Solves (T + D) X = B, where B may be X. A null diagonal means ones. A task substitutes through
// consecutive rows, one column of X at a time.

// A row usually waits for the one before it. The reciprocal does not, so it leaves a product in
// that chain instead of a division. Where it might overflow or lose bits, divide after all.
INLINE scalar quotient(scalar sum, scalar pivot) {
  const scalar inverse = divide(ONE, pivot);
  if (PARTS > 1 || !(squared(pivot) >= REAL_MIN && squared(inverse) >= REAL_MIN))
    return divide(sum, pivot);
  return times(sum, inverse);
}

// Subtracts the product of entry e with its unknown. X has been moved to the row's anchor.
INLINE scalar minus_term(scalar sum, triangle t, matrix x, long e) {
  return minus_product(sum, value_at(t, e), get(x, column_at(t, e, 0), 0));
}

// The same for entry e and the next. It is not a loop, which PoCL would leave rolled.
INLINE scalar minus_pair(scalar sum, triangle t, matrix x, long e, const int way) {
  return minus_term(minus_term(sum, t, x, e), t, x, e + way);
}

// `way` is 1 down a lower triangle and -1 up an upper one. Either way a row ends with the entry
// nearest the diagonal, whose unknown is often still in a register.
INLINE void substitute(triangle t, global const int* anchors, global const scalar* diagonal,
                       matrix b, matrix x, task rows, const int way) {
  const long first = way > 0 ? rows.first_slot : rows.end_slot - 1;
  const long end = way > 0 ? rows.end_slot : rows.first_slot - 1;
  long e = way > 0 ? t.starts[first] : t.starts[first + 1] - 1;
  long previous_row = -1;
  scalar previous = ZERO;
  for (long row = first; row != end; row += way) {
    PREFETCH((size_t)t.values + e * sizeof(stored) + way * 2048);
    PREFETCH((size_t)t.columns + e * (NARROW ? 2 : 4) + way * 1024);
    const int anchor = anchor_for(anchors, row);
    const matrix near = from(x, anchor, 0);
    const long last = way > 0 ? t.starts[row + 1] - 1 : t.starts[row];
    const long others = (last - e) * way;
    scalar sum = get(b, row, 0);
    if (COMPACT && diagonal) sum = times(sum, diagonal[row]);
    if (others >= 0) {
      ROLLED
      for (long fours = others >> 2; fours > 0; --fours, e += 4 * way)
        sum += minus_pair(minus_pair(ZERO, t, near, e, way), t, near, e + 2 * way, way);
      if (others & 2) sum = minus_pair(sum, t, near, e, way);
      if (others & 1) sum = minus_term(sum, t, near, last - way);
      sum = column_at(t, last, anchor) == previous_row
                ? minus_product(sum, value_at(t, last), previous)
                : minus_term(sum, t, near, last);
    }
    e = last + way;
    previous = !COMPACT && diagonal ? quotient(sum, diagonal[row]) : sum;
    previous_row = row;
    put(x, row, 0, previous);
  }
}

KERNEL sptrsv(global const task* tasks, global const int* needs, global uint* progress,
              long first_task, long end_task, long dealing, long wait_limit,
              global const int* t_order, global const int* t_slots, global const int* t_starts,
              global const int* t_columns, global scalar* t_values,
              global const int* anchors, long upper, global const scalar* diagonal,
              global scalar* b_buffer, global const long* b_table, long8 b_view,
              global scalar* x_buffer, global const long* x_table, long8 x_view,
              long cols) {
  const triangle t = {t_order, t_slots, t_starts, t_columns, t_values};
  const matrix b = open_columns(b_buffer, b_table, b_view);
  const matrix x = open_columns(x_buffer, x_table, x_view);
  const schedule plan = {needs, progress, first_task, end_task, dealing, wait_limit};
  local long claimed[2];
  for (long number = -1; (number = next_task(plan, number, claimed)) < end_task;) {
    for (long j = 0; j < cols; ++j) {
      if (upper) {
        substitute(t, anchors, diagonal, from(b, 0, j), from(x, 0, j), tasks[number], -1);
      } else {
        substitute(t, anchors, diagonal, from(b, 0, j), from(x, 0, j), tasks[number], 1);
      }
    }
  }
}
