// y = alpha A x + beta y. A CPU task takes a stretch of rows. On a GPU a team of work-items shares
// each row, so that together the group reads consecutive entries.
//
// To keep the load even, the entries are also seen as blocks of `block`. Where a long row covers
// whole blocks, a first launch sums each, and the row adds up those sums instead of the entries.

#define PRODUCT CSR_ROWS, ARRAY(const csr_index, columns), ARRAY(const scalar, values), MATRIX(x)
#define OPEN_PRODUCT                    \
  OPEN_ARRAY(const csr_index, offsets); \
  OPEN_ARRAY(const csr_index, columns); \
  OPEN_ARRAY(const scalar, values);     \
  OPEN_VECTOR(x, VECTORS_LAYOUT);       \
  global const scalar* const from_base = x - base * x_stride; \
  local scalar room[GROUP]
#define TERM(sum, e) plus_term(sum, values[e], from_base[(long)columns[e] * x_stride])

// With OF_MODULI the product is |A| |x|.
INLINE scalar plus_term(scalar sum, scalar a, scalar x) {
  return OF_MODULI ? sum + from_real(magnitude(a) * at_least_tiny(magnitude(x)))
                   : plus_product(sum, a, x);
}

// Adds this member's share of entries `first` to `last` to `sum`. On a CPU, rows are too short for
// a loop over single entries to pay for its branches.
#if CPU_SHAPE
#define ADD_ENTRIES(sum, first, last)                              \
  {                                                                \
    long e = first;                                                \
    const long count = (last) - e;                                 \
    ROLLED for (long fours = count >> 2; fours > 0; --fours, e += 4) { \
      READ_AHEAD(values + e);                                      \
      READ_AHEAD(columns + e);                                     \
      sum += TERM(TERM(TERM(TERM(ZERO, e), e + 1), e + 2), e + 3); \
    }                                                              \
    if (count & 2) sum = TERM(TERM(sum, e), e + 1);                \
    if (count & 1) sum = TERM(sum, (last) - 1);                    \
  }
#else
#define ADD_ENTRIES(sum, first, last) \
  for (long e = (first) + MEMBER; e < (last); e += TEAM) sum = TERM(sum, e);
#endif

// A group takes a block.
KERNEL sum_blocks(PRODUCT, long block, global scalar* sums) {
  OPEN_PRODUCT;
  const int team = GROUP;
  const long first = GROUP_X * block;
  const bool in_one_row = first + block <= ROW_START(row_of(first, offsets, rows, base) + 1);
  scalar sum = ZERO;
  ADD_ENTRIES(sum, first, in_one_row ? first + block : first)
  sum = team_sum(sum, TEAM, room);
  if (ITEM == 0) sums[GROUP_X] = sum;
}

// `block` is longer than any row if there are no sums.
KERNEL multiply(PRODUCT, long block, global const scalar* sums, long team, scalar alpha,
                scalar beta, MATRIX(y)) {
  OPEN_PRODUCT;
  OPEN_VECTOR(y, VECTORS_LAYOUT);
#if CPU_SHAPE
  const long first = first_row_of_task(GROUP_X, offsets, rows, base);
  const long last = first_row_of_task(GROUP_X + 1, offsets, rows, base);
  for (long i = first; i < last; ++i) {
#else
  // Whole groups go round this loop together, as team_sum() requires.
  FOR_EACH(at, (rows * TEAM + GROUP - 1) / GROUP * GROUP) {
    const long i = TEAM_OF(at);
#endif
    const bool active = CPU_SHAPE ? true : i < rows;
    scalar sum = ZERO;
    if (active) {
      long start = ROW_START(i);
      const long end = ROW_START(i + 1);
      if (end - start >= block) {
        const long first_block = (start + block - 1) / block;
        ADD_ENTRIES(sum, start, first_block * block)
        for (long k = first_block + MEMBER; k < end / block; k += TEAM) sum += sums[k];
        start = end / block * block;
      }
      ADD_ENTRIES(sum, start, end)
    }
    sum = times(alpha, team_sum(sum, TEAM, room));
    if (active && MEMBER == 0)
      y[i * y_stride] = is_zero(beta) ? sum : plus_product(sum, beta, y[i * y_stride]);
  }
}
