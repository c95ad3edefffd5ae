// A task takes a stretch of rows, of slices or of bundles.

INLINE scalar plus_term(scalar sum, terms t, long e, const bool narrow) {
  return plus_product(sum, from_stored(t.values[e]), x_at(t, e, narrow));
}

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

// It always takes BUNDLE_ROWS values, which fill a vector. The sums past its height are dropped.
INLINE void add_column(scalar* sums, terms t, long e, long height, const bool narrow) {
  const scalar x = x_at(t, e, narrow);
  UNROLLED(r, BUNDLE_ROWS) sums[r] = plus_product(sums[r], from_stored(t.values[e * height + r]), x);
}

INLINE void multiply_bundle(terms t, long start, long end, update to, bundles n, long k,
                            const bool narrow) {
  scalar even[BUNDLE_ROWS], odd[BUNDLE_ROWS];
  UNROLLED(r, BUNDLE_ROWS) even[r] = odd[r] = ZERO;
  long e = start;
  ROLLED
  for (; e + 2 <= end; e += 2) {
    READ_AHEAD(t.values + e * n.height);
    add_column(even, t, e, n.height, narrow);
    add_column(odd, t, e + 1, n.height, narrow);
  }
  if (e < end) add_column(even, t, e, n.height, narrow);
  UNROLLED(r, BUNDLE_ROWS) even[r] += odd[r];
  ROLLED
  for (long r = 0; r < n.height; ++r)
    if (row_in(n, k, r) >= 0) store_row(to, row_in(n, k, r), even[r]);
}

KERNEL packed_product(PRODUCT_PARAMETERS) {
  OPEN_UPDATE(to);
  OPEN_BUNDLES(n);
  const long rows = n.count;
  if (!HAS_BUNDLES && slices) {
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
    if (HAS_BUNDLES && anchors) {
      multiply_bundle(t, offsets[i], offsets[i + 1], to, n, i, true);
    } else if (HAS_BUNDLES) {
      multiply_bundle(t, offsets[i], offsets[i + 1], to, n, i, false);
    } else if (anchors) {
      multiply_row(t, offsets[i], offsets[i + 1], to, i, true);
    } else {
      multiply_row(t, offsets[i], offsets[i + 1], to, i, false);
    }
  }
}
