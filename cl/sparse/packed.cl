// A matrix that is stored for a product that reads few bytes: in the layout of layout.cl and
// bundles.cl, and with `stored` scalars for its values.

INLINE stored scaled_entry(plain a, long e, scalar factor, global const scalar* right) {
  return to_stored(times(a.values[e], right ? times(right[a.columns[e]], factor) : factor));
}

// Sets entry (i, j) to A's, divided by left[i] and multiplied by right[j]. Either may be null.
KERNEL pack_values(PLAIN(a), long rows, long team_wanted, global const int* slices,
                   global const scalar* left, global const scalar* right, global stored* values) {
  OPEN(a);
  const int team = team_size(team_wanted);
  FOR_EACH(at, padded_rows(slices, rows) * team) {
    const long i = team_of(at, team), count = entries_in(a.offsets, rows, i);
    const placement to = placement_of(a.offsets, slices, i);
    const scalar factor = left && i < rows ? divide(ONE, left[i]) : ONE;
    long k = place_in(team);
    ROLLED
    for (; k < count; k += team)
      values[to.start + k * to.stride] = scaled_entry(a, a.offsets[i] + k, factor, right);
    ROLLED
    for (; k < to.room; k += team) values[to.start + k * to.stride] = to_stored(ZERO);
  }
}

KERNEL unpack_values(PLAIN(a), long rows, global const int* slices, global const stored* values) {
  OPEN(a);
  FOR_EACH(i, rows) {
    const placement from = placement_of(a.offsets, slices, i);
    FOR_ROW(e, a, i) a.values[e] = from_stored(values[from.start + (e - a.offsets[i]) * from.stride]);
  }
}

#if HAS_BUNDLES
// The same two for rows in bundles, whose lists start at `starts`. A work-item takes a row.
KERNEL pack_bundles(PLAIN(a), BUNDLES(n), global const int* starts, global const uchar* masks,
                    global const scalar* left, global const scalar* right, global stored* values) {
  OPEN(a);
  OPEN_BUNDLES(n);
  FOR_EACH(slot, n.count * n.height) {
    const long k = bundle_of(n, slot), r = slot - k * n.height, i = row_in(n, k, r);
    const scalar factor = left && i >= 0 ? divide(ONE, left[i]) : ONE;
    long e = i >= 0 ? a.offsets[i] : 0;
    ROLLED
    for (long f = starts[k], end = starts[k + 1]; f < end; ++f)
      values[f * n.height + r] = masks[f] >> r & 1 ? scaled_entry(a, e++, factor, right) : to_stored(ZERO);
    // A product reads past the last column.
    if (slot > 0) continue;
    UNROLLED(past, BUNDLE_ROWS) values[starts[n.count] * n.height + past] = to_stored(ZERO);
  }
}

KERNEL unpack_bundles(PLAIN(a), BUNDLES(n), global const int* starts, global const uchar* masks,
                      global const stored* values) {
  OPEN(a);
  OPEN_BUNDLES(n);
  FOR_EACH(slot, n.count * n.height) {
    const long k = bundle_of(n, slot), r = slot - k * n.height, i = row_in(n, k, r);
    long e = i >= 0 ? a.offsets[i] : 0;
    ROLLED
    for (long f = starts[k], end = starts[k + 1]; f < end; ++f)
      if (masks[f] >> r & 1) a.values[e++] = from_stored(values[f * n.height + r]);
  }
}
#endif

// `x` has been moved to the row's anchor.
typedef struct {
  global const int* columns;
  global const stored* values;
  global const SCATTERED scalar* x;
} terms;

INLINE scalar x_at(terms t, long e, const bool narrow) {
  return t.x[narrow ? ((global const ushort*)t.columns)[e] : t.columns[e]];
}

// The product is y = alpha A x + beta u + gamma b. Either of u and b may be null, and u may be y.
// One launch is thus a sweep of a smoother, a residual, a restriction or a correction.
typedef struct {
  real alpha, beta, gamma;
  global const scalar* u;
  global const scalar* b;
  global scalar* y;
} update;

INLINE void store_row(update to, long i, scalar sum) {
  const scalar rest = (to.u ? to.u[i] * to.beta : ZERO) + (to.b ? to.b[i] * to.gamma : ZERO);
  to.y[i] = sum * to.alpha + rest;
}

#define PRODUCT_PARAMETERS                                                                     \
  global const int* offsets, global const int* slices, global const int* anchors,              \
      global const int* columns, global const stored* values, BUNDLES(n), long team_wanted,    \
      scalar alpha, global const scalar* x, long first_x, scalar beta, global const scalar* u, \
      long first_u, scalar gamma, global const scalar* b, long first_b, global scalar* y,      \
      long first_y
#define OPEN_UPDATE(to)                                                                \
  const update to = {real_part(alpha), real_part(beta), real_part(gamma), u + first_u, \
                     b + first_b, y + first_y}
