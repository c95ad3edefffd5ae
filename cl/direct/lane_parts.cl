// A `part` is an unknown of LANES right-hand sides. scalar_parts.cl has the same names.

typedef lanes part;
enum { PART_COLUMNS = LANES };
#define ZERO_PART spread(ZERO)

INLINE part part_plus(part a, part b) { return lanes_plus(a, b); }
INLINE part part_times(part a, scalar b) { return lanes_times(a, spread(b)); }
INLINE part part_conjugate(part a) { return lanes_conjugate(a); }
INLINE part get_part(matrix b, long i, long j, long count) {
  return get_across(b, i, j, count);
}
INLINE void put_part(matrix b, long i, long j, long count, part a) {
  put_across(b, i, j, count, a);
}
