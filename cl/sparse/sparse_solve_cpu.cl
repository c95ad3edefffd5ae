// Solves (T + D) X = B, where B may be X. A null diagonal means ones. A task substitutes through
// consecutive rows, one column of X at a time.

// A row usually waits for the one before it. The reciprocal does not, so it leaves a product in
// that chain instead of a division. Where it might overflow or lose bits, divide after all.
INLINE scalar quotient(scalar sum, scalar pivot) {
  const scalar inverse = over(ONE, pivot);
  if (COMPLEX || !(squared(pivot) >= REAL_MIN && squared(inverse) >= REAL_MIN)) return over(sum, pivot);
  return times(sum, inverse);
}

// `way` is 1 down a lower triangle and -1 up an upper one. Either way a row ends with the entry
// nearest the diagonal, whose unknown is often still in a register.
INLINE void substitute(triangle t, global const scalar* diagonal, matrix b, matrix x, task rows,
                       const int way) {
  const long first = way > 0 ? rows.first_slot : rows.end_slot - 1;
  const long end = way > 0 ? rows.end_slot : rows.first_slot - 1;
  long e = way > 0 ? t.starts[first] : t.starts[first + 1] - 1;
  long previous_row = -1;
  scalar previous = ZERO;
  for (long row = first; row != end; row += way) {
    PREFETCH((size_t)(t.values + e) + way * 2048);
    PREFETCH((size_t)(t.columns + e) + way * 1024);
    const long last = way > 0 ? t.starts[row + 1] - 1 : t.starts[row];
    const long others = (last - e) * way;
    scalar sum = get(b, row, 0);
    if (others >= 0) {
#define TERM(sum, k) minus_product(sum, t.values[k], get(x, t.columns[k], 0))
      ROLLED for (long fours = others >> 2; fours > 0; --fours, e += 4 * way)
        sum += TERM(TERM(TERM(TERM(ZERO, e), e + way), e + 2 * way), e + 3 * way);
      if (others & 2) sum = TERM(TERM(sum, e), e + way);
      if (others & 1) sum = TERM(sum, last - way);
      sum = t.columns[last] == previous_row ? minus_product(sum, t.values[last], previous)
                                                         : TERM(sum, last);
    }
    e = last + way;
    previous = diagonal ? quotient(sum, diagonal[row]) : sum;
    previous_row = row;
    put(x, row, 0, previous);
  }
}

KERNEL sparse_solve(SCHEDULE, TRIANGLE(t), long upper, global const scalar* diagonal, MATRIX(b),
                    MATRIX(x), long cols) {
  OPEN_TRIANGLE(t);
  OPEN_COLUMNS(b, VECTORS_LAYOUT);
  OPEN_COLUMNS(x, VECTORS_LAYOUT);
  FOR_TASKS(number) {
    for (long j = 0; j < cols; ++j) {
      if (upper) {
        substitute(t, diagonal, from(b, 0, j), from(x, 0, j), tasks[number], -1);
      } else {
        substitute(t, diagonal, from(b, 0, j), from(x, 0, j), tasks[number], 1);
      }
    }
  }
}
