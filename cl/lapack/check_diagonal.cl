// Notes the bad elements of a vector for each member. The launch shares all the members' elements.
KERNEL check_diagonal(global scalar* diagonal_buffer, global const long* diagonal_table,
                      long8 diagonal_view,
                      long size, long count, long must_be_positive, global uint* codes,
                      long first_code) {
  FOR_EACH(at, size * count) {
    const long member = count == 1 ? 0 : at / size;
    const long row = at - member * size;
    note_pivot(
        codes + first_code + member, row,
        get(member_of(diagonal_buffer, diagonal_table, diagonal_view, member, GENERAL), row, 0),
        must_be_positive);
  }
}

// The same for the diagonals of members that differ in size. A group takes one.
KERNEL check_member_diagonal(global scalar* a_buffer, global const long* a_table, long8 a_view,
                             long rows, long cols, global uint* codes) {
  const matrix a = sized_member(a_buffer, a_table, a_view, GROUP_Z, GENERAL);
  const long n =
      lesser(rows_of(a_table, a_view, GROUP_Z, rows), cols_of(a_table, a_view, GROUP_Z, cols));
  FOR_GROUP(i, 0, n) note_pivot(codes + GROUP_Z, i, get(a, i, i), false);
}
