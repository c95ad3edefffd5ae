// A task takes a stretch of rows or of slices.

// The same for entry e and the next. It is not a loop, which PoCL would leave rolled.
INLINE scalar plus_pair(scalar sum, terms t, long e, const bool narrow) {
  return plus_term(plus_term(sum, t, e, narrow), t, e + 1, narrow);
}

INLINE void multiply_row(terms t, long start, long end, update to, long i, const bool narrow) {
  scalar sum = ZERO;
  long e = start;
  ROLLED
  for (; e + 4 <= end; e += 4) {
    READ_AHEAD(t.values + e);
    sum += plus_pair(plus_pair(ZERO, t, e, narrow), t, e + 2, narrow);
  }
  if ((end - e) & 2) sum = plus_pair(sum, t, e, narrow);
  if ((end - e) & 1) sum = plus_term(sum, t, end - 1, narrow);
  store_row(to, i, sum);
}

// The rows of a slice do not wait for each other, and share their branches.
INLINE void multiply_slice(terms t, long start, long end, update to, long first, long rows,
                           const bool narrow) {
  scalar sums[SLICE];
  UNROLLED(r, SLICE) sums[r] = ZERO;
  ROLLED
  for (long e = start; e < end; e += SLICE) {
    READ_AHEAD(t.values + e);
    READ_AHEAD((size_t)t.columns + e * (narrow ? 2 : 4));
    UNROLLED(r, SLICE) sums[r] = plus_term(sums[r], t, e + r, narrow);
  }
  READ_AHEAD(to.b + first);
  READ_AHEAD(to.u + first);
  READ_AHEAD(to.y + first);
  UNROLLED(r, SLICE) if (first + r < rows) store_row(to, first + r, sums[r]);
}

KERNEL packed_product(PRODUCT_PARAMETERS) {
  if (is_extra_item()) return;
  OPEN_UPDATE(to);
  if (slices) {
    FOR_EACH(k, (rows + SLICE - 1) / SLICE) {
      const terms t = {columns, values, x + first_x + anchor_of(anchors, k * SLICE)};
      if (anchors) {
        multiply_slice(t, slices[k], slices[k + 1], to, k * SLICE, rows, true);
      } else {
        multiply_slice(t, slices[k], slices[k + 1], to, k * SLICE, rows, false);
      }
    }
    return;
  }
  FOR_EACH(i, rows) {
    const terms t = {columns, values, x + first_x + anchor_of(anchors, i)};
    if (anchors) {
      multiply_row(t, offsets[i], offsets[i + 1], to, i, true);
    } else {
      multiply_row(t, offsets[i], offsets[i + 1], to, i, false);
    }
  }
}
