// A `part` is one right-hand side's unknown. lane_parts.cl has the same names.

typedef scalar part;
enum { PART_COLUMNS = 1 };
#define ZERO_PART ZERO

INLINE part part_plus(part a, part b) { return a + b; }
INLINE part part_times(part a, scalar b) { return times(a, b); }
INLINE part part_conjugate(part a) { return conjugate(a); }
INLINE part get_part(matrix b, long i, long j, long count) { return get(b, i, j); }
INLINE void put_part(matrix b, long i, long j, long count, part a) { put(b, i, j, a); }
