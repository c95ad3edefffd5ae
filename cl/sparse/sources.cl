// The caller's values, and where each entry of the analysed pattern is among them.

// Entry diagonals[i] is row i's diagonal. With no `sources`, each entry is at its own position.
// A source of -1 gives zero. One of -2 - k sums the duplicates[k] sources that follow that count.
typedef struct {
  global const int* diagonals;
  global const int* sources;
  global const int* duplicates;
  global const scalar* values;
} origin;

INLINE scalar value_of(origin a, int entry) {
  if (!a.sources) return a.values[entry];
  const int source = a.sources[entry];
  scalar sum = source >= 0 ? a.values[source] : ZERO;
  if (source < -1) {
    global const int* list = a.duplicates + (-2 - source);
    ROLLED
    for (int k = 1; k <= list[0]; ++k) sum += a.values[list[k]];
  }
  return sum;
}

// The team copies one side of a row into positions `start` to `end`. Each member gets the sum of
// the magnitudes that it copied.
INLINE real gather_side(origin a, int row, bool upper, global scalar* to, int start, int end,
                        int team) {
  const int shift = a.diagonals[row] + (upper ? 1 - start : -end);
  real size = 0;
  ROLLED
  for (int e = start + place_in(team); e < end; e += team)
    size += magnitude(to[e] = value_of(a, e + shift));
  return size;
}
