// Row swaps: what both shapes share.

// A list that swaps row k with row targets[k] - base, for k < count.
typedef struct {
  global const int* targets;
  long count, base, rows, undo;
} swap_list;

#define SWAP_LIST ARRAY(const int, targets), long count, long base, long rows, long undo
#define OPEN_SWAP_LIST(list) \
  const swap_list list = {START_OF(targets, GROUP_Z), count, base, rows, undo}

// The two rows of the swap made at `turn`. A target out of range gives a swap that does nothing.
INLINE int2 swap_at(swap_list list, long turn) {
  const long row = list.undo ? list.count - 1 - turn : turn;
  const long target = list.targets[row] - list.base;
  return (int2)((int)row, (int)(target >= 0 && target < list.rows ? target : row));
}

INLINE void exchange(global scalar* a, global scalar* b) {
  const scalar held = *a;
  *a = *b;
  *b = held;
}

// The launch shares the columns.
KERNEL swap_two_rows(MATRIX(a), long cols, long row, long other_row) {
  OPEN(a, GENERAL);
  FOR_EACH(j, cols) exchange(address(a, row, j), address(a, other_row, j));
}
