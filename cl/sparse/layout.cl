// How a packed matrix stores its entries.
//
// With `slices`, SLICE consecutive rows are interleaved and padded with zeros to one length, so
// that they are summed side by side. Otherwise each row is whole, as in CSR. With `anchors`, the
// columns are 16-bit distances from an anchor that ANCHOR_ROWS consecutive rows share.

// Where row i starts, how far apart its entries are, and how many it has room for.
typedef struct {
  long start, stride, room;
} placement;

INLINE placement placement_of(global const int* offsets, global const int* slices, long i) {
  const long k = (ulong)i / SLICE;
  const long room = slices ? (slices[k + 1] - slices[k]) / SLICE : offsets[i + 1] - offsets[i];
  const placement made = {slices ? slices[k] + i - k * SLICE : offsets[i], slices ? SLICE : 1,
                          room};
  return made;
}

// The rows with those that fill up the last slice, and the entries of one of them.
INLINE long padded_rows(global const int* slices, long rows) {
  return slices ? (rows + SLICE - 1) / SLICE * SLICE : rows;
}
INLINE long entries_in(global const int* offsets, long rows, long i) {
  return i < rows ? offsets[i + 1] - offsets[i] : 0;
}

INLINE int anchor_of(global const int* anchors, long i) {
  return anchors ? anchors[(ulong)i / ANCHOR_ROWS] : 0;
}
