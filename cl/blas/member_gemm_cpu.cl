// C = beta C + alpha A B in a band of C, in one launch, for small matrices and for batches. B is
// read in place. A task takes one of the `parts` into which a member's rows are cut, and members
// with more than `most_work` are left out.
KERNEL member_gemm(global scalar* a_buffer, global const long* a_table, long8 a_view,
                   global scalar* b_buffer, global const long* b_table, long8 b_view,
                   global scalar* c_buffer, global const long* c_table, long8 c_view,
                   long all_m, long all_n, long all_k, long lowest, long highest,
                   scalar alpha, scalar beta, long parts, long count, long most_work,
                   global int* counter, global lanes* room, long room_each) {
  global lanes* strips = room + GROUP_X * room_each;
  FOR_TICKETS(task, count * parts, counter) {
    const long member = task / parts, part = task % parts;
    const long m = rows_of(c_table, c_view, member, all_m);
    const long n = cols_of(c_table, c_view, member, all_n);
    const long k = all_k == 0 ? 0 : cols_of(a_table, a_view, member, all_k);
    if (!work_within(m, n, k, most_work)) continue;
    const matrix a = sized_member(a_buffer, a_table, a_view, member, A_LAYOUT);
    const matrix bt = transposed(sized_member(b_buffer, b_table, b_view, member, GENERAL));
    const matrix c = sized_member(c_buffer, c_table, c_view, member, C_LAYOUT);

    const long share = (m + parts * TILE_ROWS - 1) / (parts * TILE_ROWS) * TILE_ROWS;
    const long end = lesser((part + 1) * share, m);
    for (long top = part * share; top < end; top += BLOCK_ROWS) {
      const long rows = lesser(end - top, BLOCK_ROWS);
      for (long start = 0; start < k || start == 0; start += DEPTH) {
        const long depth = lesser(k - start, DEPTH);
        load_strips(from(a, top, start), rows, depth, depth, strips);
        for (long j = 0; j < n; j += TILE_COLS) {
          const factors b = rows_in_matrix(from(bt, j, start), n - j);
          update_columns(from(c, top, j), rows, n - j, lowest + top - j, highest + top - j, alpha,
                         start == 0 ? beta : ONE, strips, depth, &b, depth);
        }
      }
    }
  }
}
