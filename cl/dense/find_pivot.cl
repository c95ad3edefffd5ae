// One group searches rows first to last of the vector x.
KERNEL find_pivot(MATRIX(x), long first, long last, ARRAY(int, pivot)) {
  OPEN(x, X_LAYOUT);
  OPEN_ARRAY(int, pivot);
  local candidates room;
  const int row = pivot_row(x, first, last, &room);
  if (ITEM == 0) *pivot = row;
}
