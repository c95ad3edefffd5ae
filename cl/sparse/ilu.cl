// One stage of ILU0, in place, on L's schedule. A work-item takes a row and subtracts from it a
// multiple of each earlier row of U that it has an entry for, wherever the two patterns meet.

// The position of `column` in [start, end), or -1. `direction` is 1 for L, whose columns rise, and
// -1 for U, whose columns fall.
INLINE int find(global const int* columns, int start, int end, int column, const int direction) {
  while (start < end) {
    const int middle = start + (end - start) / 2;
    const int beyond = (columns[middle] - column) * direction;
    if (beyond == 0) return middle;
    if (beyond < 0) {
      start = middle + 1;
    } else {
      end = middle;
    }
  }
  return -1;
}

INLINE void factor_row(int slot, TRIANGLE(l), TRIANGLE(u), global const int* u_slots,
                       global scalar* diagonal) {
  const int row = l_order[slot];
  const int l_end = l_starts[slot + 1];
  const int u_start = u_starts[u_slots[row]], u_end = u_starts[u_slots[row] + 1];
  scalar pivot = diagonal[row];

  for (int e = l_starts[slot]; e < l_end; ++e) {
    const int k = l_columns[e];
    const scalar multiple = l_values[e] = over(l_values[e], diagonal[k]);
    for (int f = u_starts[u_slots[k]], last = u_starts[u_slots[k] + 1]; f < last; ++f) {
      const int column = u_columns[f];
      if (column == row) {
        pivot = minus_product(pivot, multiple, u_values[f]);
      } else if (column < row) {
        const int at = find(l_columns, e + 1, l_end, column, 1);
        if (at >= 0) l_values[at] = minus_product(l_values[at], multiple, u_values[f]);
      } else {
        const int at = find(u_columns, u_start, u_end, column, -1);
        if (at >= 0) u_values[at] = minus_product(u_values[at], multiple, u_values[f]);
      }
    }
  }
  diagonal[row] = pivot;
}

KERNEL ilu(STAGE, TRIANGLE(l), TRIANGLE(u), global const int* u_slots, global scalar* diagonal) {
  RUN_STAGE({
    if (active)
      factor_row((int)slot, l_order, l_starts, l_columns, l_values, u_order, u_starts, u_columns,
                 u_values, u_slots, diagonal);
  })
}
