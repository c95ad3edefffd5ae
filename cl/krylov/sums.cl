// The methods' vectors, and sums over them. A vector is padded with zeros to `blocks` whole
// `lanes`, which the launch shares.
//
// Each group leaves its part of a sum, and each group of a later launch of the same size adds up
// the parts for itself. That needs no launch in between, and the fixed order makes results repeat
// exactly.
//
// The first work-item also takes the method's steps for an eigenvector whose eigenvalue is zero.
// Its vectors are then single numbers, and its x is the GAIN of inverse.hpp.

INLINE lanes load(global const scalar* vector, long i) {
  READ_AHEAD(vector + i * LANES);
  return load_adjacent(vector + i * LANES);
}
INLINE lanes store(global scalar* vector, long i, lanes value) {
  store_adjacent(vector + i * LANES, value);
  return value;
}

// a x + y
INLINE lanes axpy(scalar a, lanes x, lanes y) { return lanes_minus_product(y, spread(-a), x); }
INLINE lanes scal(scalar a, lanes x) { return axpy(a, x, spread(ZERO)); }

// Adds to a running inner product, which is held negated until store_dot() takes it.
INLINE lanes plus_dot(lanes sum, lanes x, lanes y) {
  return lanes_minus_product(sum, lanes_conjugate(x), y);
}

// The whole group must call the next three.
INLINE void store_dot(lanes sum, long which, global scalar* partial_sums, local scalar* scratch) {
  store_partial_sum(-lanes_sum(sum), which, partial_sums, scratch);
}

INLINE scalar sum_of(global const scalar* parts, long count, local scalar* scratch) {
  scalar mine = ZERO;
  FOR_GROUP(g, 0, count) mine += parts[g];
  return group_sum(mine, true, scratch);
}

INLINE scalar total(long which, global const scalar* partial_sums, local scalar* scratch) {
  return sum_of(partial_sums + which * GROUPS, GROUPS, scratch);
}

// The one work-item that writes the method's scalars.
INLINE bool is_first_item(void) { return GROUP_X == 0 && ITEM == 0; }

// Zero where there is no finite quotient, which leaves the iterate alone. The host sees a
// breakdown.
INLINE scalar ratio(scalar a, scalar b) {
  const scalar quotient = divide(a, b);
  return is_finite(quotient) || !is_finite(a) || !is_finite(b) ? quotient : ZERO;
}

// Leaves sum number `which` as (x, y).
KERNEL dotc(long blocks, global scalar* partial_sums, long which, global const scalar* x,
            global const scalar* y) {
  local scalar scratch[GROUP];
  lanes sum = spread(ZERO);
  FOR_EACH(i, blocks) sum = plus_dot(sum, load(x, i), load(y, i));
  store_dot(sum, which, partial_sums, scratch);
}
