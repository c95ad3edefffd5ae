// One stage of the solve T x = b, where b may be x. A null diagonal means ones.

// A row usually waits for the one before it. The reciprocal does not, so it leaves a product in
// that chain instead of a division. Where it would overflow or lose bits, divide after all.
INLINE scalar quotient(scalar sum, scalar pivot) {
  const real size = magnitude(pivot);
  if (COMPLEX || !CPU_SHAPE || !(size >= REAL_MIN && size <= 1 / REAL_MIN)) return over(sum, pivot);
  return times(sum, over(ONE, pivot));
}

KERNEL sparse_solve(STAGE, TRIANGLE(t), global const scalar* diagonal, MATRIX(b), MATRIX(x)) {
  OPEN_VECTOR(b, VECTORS_LAYOUT);
  OPEN_VECTOR(x, VECTORS_LAYOUT);
  local scalar room[GROUP];

  RUN_STAGE({
    const int row = active ? t_order[slot] : 0;
    scalar sum = active && MEMBER == 0 ? b[row * b_stride] : ZERO;
    if (active) {
      READ_AHEAD(t_values + t_starts[slot]);
      READ_AHEAD(t_columns + t_starts[slot]);
      for (long e = t_starts[slot] + MEMBER, last = t_starts[slot + 1]; e < last; e += TEAM)
        sum = minus_product(sum, t_values[e], x[t_columns[e] * x_stride]);
    }
    sum = team_sum(sum, TEAM, room);
    if (active && MEMBER == 0) x[row * x_stride] = diagonal ? quotient(sum, diagonal[row]) : sum;
  })
}
