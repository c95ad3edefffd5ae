// Between a matrix's rows and the lists that its bundles share.

// Merges each bundle's rows, whose order need not rise. With no `columns`, it only counts.
KERNEL share_columns(PLAIN(a), BUNDLES(n), global int* offsets, global int* columns,
                     global uchar* masks) {
  OPEN(a);
  OPEN_BUNDLES(n);
  FOR_EACH(k, n.count) {
    int at[BUNDLE_ROWS], ends[BUNDLE_ROWS];
    UNROLLED(r, BUNDLE_ROWS) {
      const long i = r < n.height ? row_in(n, k, r) : -1;
      at[r] = i >= 0 ? a.offsets[i] : 0;
      ends[r] = i >= 0 ? a.offsets[i + 1] : 0;
    }
    long place = columns ? offsets[k] : 0;
    ROLLED
    for (;; ++place) {
      int heads[BUNDLE_ROWS], least = INT_MAX, mask = 0;
      UNROLLED(r, BUNDLE_ROWS) {
        heads[r] = at[r] < ends[r] ? a.columns[at[r]] : INT_MAX;
        least = heads[r] < least ? heads[r] : least;
      }
      if (least == INT_MAX) break;
      UNROLLED(r, BUNDLE_ROWS) {
        mask |= (heads[r] == least) << r;
        at[r] += heads[r] == least;
      }
      if (!columns) continue;
      columns[place] = least;
      masks[place] = (uchar)mask;
    }
    if (!columns) offsets[k] = (int)place;
  }
}

KERNEL unshare_columns(PLAIN(lists), BUNDLES(n), global const uchar* masks,
                       global const int* offsets, global int* columns) {
  OPEN(lists);
  OPEN_BUNDLES(n);
  FOR_EACH(slot, n.count * n.height) {
    const long k = bundle_of(n, slot), r = slot - k * n.height, i = row_in(n, k, r);
    if (i < 0) continue;
    long e = offsets[i];
    FOR_ROW(f, lists, k) if (masks[f] >> r & 1) columns[e++] = lists.columns[f];
  }
}
