// The methods' vectors, and sums over them.

// Vectors are padded with zeros to whole `lanes`, of which each has `blocks`.
#define VECTOR(name) global scalar* name
#define FOR_BLOCKS(i) FOR_EACH(i, blocks)

INLINE lanes load(global const scalar* vector, long i) {
  READ_AHEAD(vector + i * LANES);
  return load_adjacent(vector + i * LANES);
}
INLINE lanes store(global scalar* vector, long i, lanes value) {
  store_adjacent(vector + i * LANES, value);
  return value;
}

// y + a x
INLINE lanes plus_multiple(lanes y, scalar a, lanes x) { return lanes_minus_product(y, spread(-a), x); }
INLINE lanes multiple(scalar a, lanes x) { return plus_multiple(spread(ZERO), a, x); }

// Adds to a running inner product, which is held negated until leave_part() takes it.
INLINE lanes with_product(lanes sum, lanes x, lanes y) {
  return lanes_minus_product(sum, lanes_conjugate(x), y);
}

// Each group leaves its part of a sum, and each group of a later launch of the same size adds up
// the parts for itself. That needs no launch in between, and the fixed order makes results repeat
// exactly. The whole group must call these.
#define SUMS long blocks, global scalar *state, global scalar *parts
#define IS_FIRST (GROUP_X == 0 && ITEM == 0)

INLINE void leave_part(lanes sum, long which, global scalar* parts, local scalar* room) {
  const scalar part = team_sum(-lanes_sum(sum), GROUP, room);
  if (ITEM == 0) parts[which * GROUPS + GROUP_X] = part;
}

INLINE scalar total_of(global const scalar* parts, long count, local scalar* room) {
  scalar mine = ZERO;
  FOR_GROUP(g, 0, count) mine += parts[g];
  if (GROUP == 1) return mine;
  team_sum(mine, GROUP, room);
  const scalar sum = room[0];
  SYNC();
  return sum;
}

#define TOTAL(which) total_of(parts + (which) * GROUPS, GROUPS, room)

// Zero where there is no finite quotient, which leaves the iterate alone. The host sees a breakdown.
INLINE scalar ratio(scalar a, scalar b) {
  const scalar quotient = over(a, b);
  return is_finite(quotient) || !is_finite(a) || !is_finite(b) ? quotient : ZERO;
}

// Leaves sum number `which` as (x, y).
KERNEL inner_product(SUMS, long which, VECTOR(x), VECTOR(y)) {
  local scalar room[GROUP];
  lanes sum = spread(ZERO);
  FOR_BLOCKS(i) sum = with_product(sum, load(x, i), load(y, i));
  leave_part(sum, which, parts, room);
}
