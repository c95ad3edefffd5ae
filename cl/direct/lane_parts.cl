// A `part` is an unknown of LANES right-hand sides. scalar_parts.cl has the same names.

typedef lanes part;
enum { PART_COLUMNS = LANES };
#define ZERO_PART spread(ZERO)

INLINE part part_plus(part a, part b) { return lanes_plus(a, b); }
INLINE part part_times(part a, scalar b) { return lanes_times(a, spread(b)); }
INLINE part part_conjugate(part a) { return lanes_conjugate(a); }
