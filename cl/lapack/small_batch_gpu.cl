// A group takes SYSTEMS members. A team of ORDER work-items holds each in registers, a row apiece.

INLINE long member_of_team(void) { return GROUP_X * SYSTEMS + ITEM / ORDER; }

// A team past the batch's end has a system of no rows, but still meets every barrier.
INLINE int rows_of_team(long count, long n) { return member_of_team() < count ? (int)n : 0; }

INLINE matrix open_for_team(global scalar* buffer, global const long* table, long8 view) {
  return member_of(buffer, table, view, member_of_team(), GENERAL);
}

// By the rules of pivot_search.cl, among the rows from k on.
INLINE int first_largest(local const real* sizes, int k) {
  real best = -1;
  int row = k;
  UNROLLED(i, ORDER) {
    const bool better = i >= k && sizes[i] > best;
    row = better ? i : row;
    best = better ? sizes[i] : best;
  }
  return row;
}

// As in getrf_gpu.cl, step k moves every column one register down, and a swap changes only the
// `place` at which a row will be stored. Returns that. `swaps` may be null.
INLINE int eliminate(scalar held[ORDER], int before, int k, long n, int rows, local real* sizes,
                     local scalar* pivot_row, global int* swaps, global uint* code) {
  sizes[before] = before < rows ? pivot_size(held[0]) : -1;
  SYNC();
  const int row = first_largest(sizes, k);
  const int place = before == row ? k : before == k ? row : before;
  if (place == k) {
    UNROLLED(c, ORDER) pivot_row[c] = held[c];
    if (k < rows) {
      if (swaps) swaps[k] = row;
      note_pivot(code, k, held[0], false);
    }
  }
  SYNC();
  const bool below = place > k && !is_zero(pivot_row[0]);
  const scalar l = below ? divide(held[0], pivot_row[0]) : held[0];
  UNROLLED(c, ORDER - 1) {
    held[c] = below && k + c + 1 < n ? minus_product(held[c + 1], l, pivot_row[c + 1])
                                     : held[c + 1];
  }
  held[ORDER - 1] = l;
  return place;
}

MANY_REGISTERS KERNEL small_getrf(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long n, long count,
    global int* swaps, long swaps_offset, long swaps_stride,
    global uint* codes) {
  const matrix a = open_for_team(a_buffer, a_table, a_view);
  const int rows = rows_of_team(count, n);
  // They are padded against bank conflicts.
  local real all_sizes[SYSTEMS][ORDER + 1];
  local scalar pivot_rows[SYSTEMS][ORDER + 1];
  local real* sizes = all_sizes[ITEM / ORDER];
  local scalar* pivot_row = pivot_rows[ITEM / ORDER];
  int place = ITEM % ORDER;
  scalar held[ORDER];
  UNROLLED(c, ORDER) held[c] = place < rows && c < n ? get(a, place, c) : ZERO;
  SYNC_ALL();

  global int* own_swaps = swaps + swaps_offset + member_of_team() * swaps_stride;
  for (int k = 0; k < n; ++k)
    place = eliminate(held, place, k, n, rows, sizes, pivot_row, own_swaps, codes + member_of_team());

  UNROLLED(c, ORDER) {
    const int j = ((int)n + c) % ORDER;
    if (place < rows && j < n) put(a, place, j, held[c]);
  }
}

MANY_REGISTERS KERNEL small_potrf(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long n, long count, global uint* codes) {
  local cholesky_memory shared[SYSTEMS];
  cholesky_in_team(open_for_team(a_buffer, a_table, a_view), (int)n, rows_of_team(count, n),
                   codes + member_of_team(), shared + ITEM / ORDER);
}

// Where the row comes from that the swaps leave at i.
INLINE int before_swaps(global const int* swaps, int rows, int i) {
  for (int k = rows - 1; k >= 0; --k) {
    const int target = swap_target(swaps, k, rows);
    i = i == k ? target : i == target ? k : i;
  }
  return i;
}

// The upper triangle of n rows, as a lower one.
INLINE matrix backwards(matrix a, int n) {
  const matrix result = {address(a, n - 1, n - 1), -a.row_stride, -a.col_stride, a.layout,
                         a.conjugated};
  return result;
}

// GROUP_Y chooses COLUMNS right-hand sides. Swaps only change where a row is loaded or stored.
MANY_REGISTERS KERNEL small_getrs(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long n, long count,
    global const int* swaps, long swaps_offset, long swaps_stride,
    long steps,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    long width) {
  const matrix a = open_for_team(a_buffer, a_table, a_view);
  const matrix b = from(open_for_team(b_buffer, b_table, b_view), 0, GROUP_Y * COLUMNS);
  const int rows = rows_of_team(count, n), i = ITEM % ORDER;
  const long cols = i < rows ? width - GROUP_Y * COLUMNS : 0;
  const int swapped = before_swaps(swaps + swaps_offset + member_of_team() * swaps_stride,
                                   steps & (SWAP_FIRST | UNSWAP_LAST) ? rows : 0, i);
  // If these choices are made in the loops, Rusticl 22.3 aborts on a processor with AVX2.
  const int load_row = steps & SWAP_FIRST ? swapped : i;
  const int store_row = steps & UNSWAP_LAST ? swapped : i;
  local substitution_memory shared[SYSTEMS];

  scalar x[COLUMNS];
  UNROLLED(c, COLUMNS) x[c] = c < cols ? get(b, load_row, c) : ZERO;
  substitute(a, steps & SOLVE_LOWER ? (int)n : 0, rows, steps & UNIT_LOWER, i, x,
             shared + ITEM / ORDER);
  SYNC_ALL();
  substitute(backwards(a, (int)n), steps & SOLVE_UPPER ? (int)n : 0, rows, steps & UNIT_UPPER,
             i < n ? (int)n - 1 - i : i, x, shared + ITEM / ORDER);
  UNROLLED(c, COLUMNS) {
    if (c < cols) put(b, store_row, c, x[c]);
  }
}

// One row `gives` its x through `shared`, and each that is affected subtracts a multiple of that.
INLINE void subtract_solved(scalar x[COLUMNS], scalar factor, bool gives, bool is_affected,
                            local scalar* shared) {
  UNROLLED(c, COLUMNS) if (gives) shared[c] = x[c];
  SYNC();
  UNROLLED(c, COLUMNS) x[c] = is_affected ? minus_product(x[c], factor, shared[c]) : x[c];
}

// Both in one, with the factors never stored. Each GROUP_Y factors for its own columns.
MANY_REGISTERS KERNEL small_gesv(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long n, long count, global uint* codes,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    long width) {
  const matrix a = open_for_team(a_buffer, a_table, a_view);
  const matrix b = from(open_for_team(b_buffer, b_table, b_view), 0, GROUP_Y * COLUMNS);
  const int rows = rows_of_team(count, n);
  local real all_sizes[SYSTEMS][ORDER + 1];
  local scalar pivot_rows[SYSTEMS][ORDER + 1], solved[SYSTEMS][COLUMNS];
  int place = ITEM % ORDER;
  const long cols = place < rows ? width - GROUP_Y * COLUMNS : 0;
  scalar held[ORDER], x[COLUMNS];
  UNROLLED(c, ORDER) held[c] = place < rows && c < n ? get(a, place, c) : ZERO;
  UNROLLED(c, COLUMNS) x[c] = c < cols ? get(b, place, c) : ZERO;
  SYNC_ALL();

  for (int k = 0; k < n; ++k) {
    place = eliminate(held, place, k, n, rows, all_sizes[ITEM / ORDER], pivot_rows[ITEM / ORDER], 0,
                      codes + member_of_team());
    subtract_solved(x, held[ORDER - 1], place == k, place > k, solved[ITEM / ORDER]);
  }
  for (int k = (int)n - 1; k >= 0; --k) {
    SYNC();
    UNROLLED(c, COLUMNS) x[c] = place == k ? divide(x[c], held[ORDER - 1]) : x[c];
    subtract_solved(x, held[ORDER - 1], place == k, place < k, solved[ITEM / ORDER]);
    UNROLLED(c, ORDER - 1) held[ORDER - 1 - c] = held[ORDER - 2 - c];
  }
  UNROLLED(c, COLUMNS) {
    if (c < cols) put(b, place, c, x[c]);
  }
}
