// Solves A X = B for a triangle, in batches whose members differ in size. A group takes one of the
// `parts` into which a member's right-hand sides are cut, and members with more than `most_work`
// are left out. It is recursive halving, written as a loop.
MANY_REGISTERS KERNEL member_trsm(
    global scalar* a_buffer, global const long* a_table, long8 a_view,
    global scalar* b_buffer, global const long* b_table, long8 b_view,
    long all_n, long all_cols, long upper, long unit, long parts, long most_work) {
  const long n = rows_of(b_table, b_view, GROUP_Z, all_n);
  const long cols = cols_of(b_table, b_view, GROUP_Z, all_cols);
  const long left = cols * GROUP_X / parts, width = cols * (GROUP_X + 1) / parts - left;
  const matrix l = as_lower(upper, sized_member(a_buffer, a_table, a_view, GROUP_Z, GENERAL), n);
  const matrix b = sized_member(b_buffer, b_table, b_view, GROUP_Z, GENERAL);
  const matrix x = from(reversed_if(upper, b, n - 1), 0, left);

  const long steps = width > 0 && work_within(n, n, cols, most_work) ? n : 0;
  for (long i = 0; i < steps; ++i) {
    // The bounds move with i, which PoCL needs.
    FOR_GROUP(at, i, unit ? i : i + width)
      put(x, i, at - i, divide(get(x, i, at - i), get(l, i, i)));
    SYNC_ALL();
    const long block = completed_block(i + 1), first = i + 1 - block;
    subtract_in_group(from(l, i + 1, first), from(x, first, 0), from(x, i + 1, 0),
                      lesser(block, n - i - 1), width, block, width);
    SYNC_ALL();
  }
}
