// A `part` is one right-hand side's unknown. lane_parts.cl and matrix_across.cl have the same names.

typedef scalar part;
enum { PART_COLUMNS = 1 };
#define ZERO_PART ZERO

INLINE part part_plus(part a, part b) { return a + b; }
INLINE part part_times(part a, scalar b) { return times(a, b); }
INLINE part part_conjugate(part a) { return conjugate(a); }

INLINE void get_square(matrix b, long i, long j, long rows, long cols, part square[1]) {
  square[0] = get(b, i, j);
}
INLINE void put_square(matrix b, long i, long j, long rows, long cols, part square[1]) {
  put(b, i, j, square[0]);
}
