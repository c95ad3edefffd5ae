// A CSR matrix as the library stores its own: with 32-bit indices, counted from 0.
typedef struct {
  global const int* offsets;
  global const int* columns;
  global scalar* values;
} plain;

// A kernel's parameters for one, and the statement that gathers them.
#define PLAIN(a)                                                                           \
  global const int* a##_offsets, global const int* a##_columns, global scalar* a##_values, \
      long a##_first
#define OPEN(a) const plain a = {a##_offsets, a##_columns, a##_values + a##_first}

// The entries of row i, and a team member's share of them.
#define FOR_ROW(e, a, i) \
  ROLLED for (long e = a.offsets[i], e##_end = a.offsets[(i) + 1]; e < e##_end; ++e)
#define FOR_SHARE(e, a, i, team)                                                                 \
  ROLLED for (long e = a.offsets[i] + place_in(team), e##_end = a.offsets[(i) + 1]; e < e##_end; \
              e += team)

// The first position in the sorted row i whose column is at least `column`, or the row's end.
INLINE long first_from(plain a, long i, int column) {
  long low = a.offsets[i], high = a.offsets[i + 1];
  while (low < high) {
    const long middle = (low + high) >> 1;
    if (a.columns[middle] < column) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

// Where the sorted row i has `column`, or -1.
INLINE long position_in(plain a, long i, int column) {
  const long e = first_from(a, i, column);
  return e < a.offsets[i + 1] && a.columns[e] == column ? e : -1;
}

// One row out of each `spacing`, at no fixed distance, which could miss a whole line of a grid.
INLINE long sampled_row(long k, long spacing) {
  return k * spacing + ((uint)k * 2654435761u >> 16) % (uint)spacing;
}
