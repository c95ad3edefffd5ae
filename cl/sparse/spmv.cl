// y = alpha A x + beta y: what both shapes share.
//
// To keep the load even, the entries are also seen as blocks of `block`. Where a long row covers
// whole blocks, a first launch sums each, and the row adds up those sums instead of the entries.

// `x` has been moved back by the index base.
typedef struct {
  global const csr_index* columns;
  global const scalar* values;
  global const scalar* x;
  long x_increment;
} terms;

// Adds the product of entry e.
INLINE scalar plus_term(scalar sum, terms t, long e) {
  return plus_product(sum, t.values[e], t.x[(long)t.columns[e] * t.x_increment]);
}

// The same for entry e and the next. It is not a loop, which PoCL would leave rolled.
INLINE scalar plus_pair(scalar sum, terms t, long e) {
  return plus_term(plus_term(sum, t, e), t, e + 1);
}

// Adds this member's share of entries `first` to `last`.
INLINE scalar plus_entries(scalar sum, terms t, long first, long last, int team) {
  if (!CPU_SHAPE) {
    for (long e = first + place_in(team); e < last; e += team)
      sum = plus_term(sum, t, e);
    return sum;
  }
  // On a CPU, rows are too short for a loop over single entries to pay for its branches.
  long e = first;
  ROLLED
  for (; e + 4 <= last; e += 4) {
    READ_AHEAD(t.values + e);
    READ_AHEAD(t.columns + e);
    sum += plus_pair(plus_pair(ZERO, t, e), t, e + 2);
  }
  if ((last - e) & 2) sum = plus_pair(sum, t, e);
  if ((last - e) & 1) sum = plus_term(sum, t, last - 1);
  return sum;
}

// This member's share of row i. `block` is longer than any row if there are no sums.
INLINE scalar row_sum(csr_rows csr, terms t, long i, long block, global const scalar* sums,
                      int team) {
  scalar sum = ZERO;
  long start = row_start(csr, i);
  const long end = row_start(csr, i + 1);
  if (HAS_LONG_ROWS && end - start >= block) {
    const long first_block = (start + block - 1) / block;
    sum = plus_entries(sum, t, start, first_block * block, team);
    ROLLED
    for (long k = first_block + place_in(team); k < end / block; k += team) sum += sums[k];
    start = end / block * block;
  }
  return plus_entries(sum, t, start, end, team);
}

// If beta is zero, y is not read.
INLINE void store_result(global scalar* y, scalar alpha, scalar sum, scalar beta) {
  *y = is_zero(beta) ? times(alpha, sum) : plus_product(times(alpha, sum), beta, *y);
}
