// A group takes GROUP swaps at a time. Swaps depend on each other, so each work-item traces where
// the two rows of one swap finally get their contents from. Then, for COLUMNS columns at a time,
// all the loads happen at once, and all the stores.

INLINE int before(int2 swap, int row) {
  return row == swap.x ? swap.y : row == swap.y ? swap.x : row;
}

KERNEL laswp(global scalar* a_buffer, global const long* a_table, long8 a_view,
             long cols,
             global const int* targets, long targets_offset, long targets_stride,
             long count, long base, long rows, long undo) {
  const matrix a = open_any(a_buffer, a_table, a_view);
  const swap_list list = {targets + targets_offset + GROUP_Z * targets_stride, count, base, rows,
                          undo};
  local int2 batch[GROUP];

  for (long first = 0; first < count; first += GROUP) {
    const int size = (int)lesser(count - first, GROUP);
    const int2 mine = ITEM < size ? swap_at(list, first + ITEM) : (int2)(0, 0);
    batch[ITEM] = mine;
    SYNC();

    // Several swaps may name one row. Only the first of them moves it.
    int2 source = mine;
    bool move_x = ITEM < size, move_y = ITEM < size && mine.x != mine.y;
    for (int nth = size - 1; nth >= 0; --nth) {
      const int2 swap = batch[nth];
      source = (int2)(before(swap, source.x), before(swap, source.y));
      if (nth < ITEM && (swap.x == mine.x || swap.y == mine.x)) move_x = false;
      if (nth < ITEM && (swap.x == mine.y || swap.y == mine.y)) move_y = false;
    }

    for (long col = GROUP_X * COLUMNS; col < cols; col += GROUPS * COLUMNS) {
      scalar held_x[COLUMNS], held_y[COLUMNS];
      UNROLLED(k, COLUMNS) {
        held_x[k] = move_x && col + k < cols ? *address(a, source.x, col + k) : ZERO;
        held_y[k] = move_y && col + k < cols ? *address(a, source.y, col + k) : ZERO;
      }
      SYNC_ALL();
      UNROLLED(k, COLUMNS) {
        if (move_x && col + k < cols) *address(a, mine.x, col + k) = held_x[k];
        if (move_y && col + k < cols) *address(a, mine.y, col + k) = held_y[k];
      }
    }
    SYNC_ALL();
  }
}
