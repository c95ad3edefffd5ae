// Factorizations of batches whose members differ in size. A group has a member to itself, and those
// with more than `most_work` are left out. The work-item that does a step's odd jobs changes from
// step to step, which PoCL needs.

// Recursive halving, written as a loop.
MANY_REGISTERS KERNEL member_potrf(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long order, long most_work, global uint* codes) {
  const long n = rows_of(a_table, a_view, GROUP_Z, order);
  const matrix a = as_stored(sized_member(a_buffer, a_table, a_view, GROUP_Z, GENERAL));
  const long steps = work_within(n, n, n, most_work) ? n : 0;
  for (long j = 0; j < steps; ++j) {
    const real root = root_of(get(a, j, j));
    FOR_GROUP(i, j + 1, n) put(a, i, j, get(a, i, j) / root);
    SYNC_ALL();
    if (ITEM == j % GROUP) {
      put(a, j, j, from_real(root));
      note_pivot(codes + GROUP_Z, j, from_real(root), true);
    }
    const long block = completed_block(j + 1);
    const matrix l = from(a, j + 1, j + 1 - block);
    subtract_in_group(l, adjoint(l), from(a, j + 1, j + 1), n - j - 1, lesser(block, n - j - 1),
                      block, 0);
    SYNC_ALL();
  }
}

// Right-looking by blocks of STEP columns, with Crout's order within a block.
MANY_REGISTERS KERNEL member_getrf(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    long rows, long cols, long most_work,
    global int* swaps, long swaps_offset, long swaps_stride, global uint* codes) {
  const long m = rows_of(a_table, a_view, GROUP_Z, rows);
  const long n = cols_of(a_table, a_view, GROUP_Z, cols);
  const matrix a = as_stored(sized_member(a_buffer, a_table, a_view, GROUP_Z, GENERAL));
  swaps += swaps_offset + first_pivot_of(a_table, a_view, GROUP_Z, swaps_stride);
  local candidates scratch;

  const long steps = work_within(m, n, lesser(m, n), most_work) ? lesser(m, n) : 0;
  for (long j = 0; j < steps; ++j) {
    candidate mine = {-1, -1};
    FOR_GROUP(i, j, m) consider(&mine, pivot_size(get(a, i, j)), (int)i);
    const long row = best_row(mine, &scratch);
    SYNC_ALL();
    FOR_GROUP(at, j, j + n) exchange(address(a, j, at - j), address(a, row, at - j));
    SYNC_ALL();

    const scalar pivot = get(a, j, j);
    if (ITEM == j % GROUP) {
      swaps[j] = (int)row;
      note_pivot(codes + GROUP_Z, j, pivot, false);
    }
    FOR_GROUP(i, j + 1, is_zero(pivot) ? 0 : m) put(a, i, j, divide(get(a, i, j), pivot));
    const long start = j / STEP * STEP;
    subtract_in_group(transposed(from(a, start, j + 1)), transposed(from(a, j, start)),
                      transposed(from(a, j, j + 1)), n - j - 1, 1, j - start, n);
    SYNC_ALL();
    const long width = (j + 1) % STEP == 0 ? n - j - 1 : lesser(n - j - 1, 1);
    subtract_in_group(from(a, j + 1, start), from(a, start, j + 1), from(a, j + 1, j + 1),
                      m - j - 1, width, j + 1 - start, n);
    SYNC_ALL();
  }
}
