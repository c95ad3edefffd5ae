// Notes the bad elements of a vector for each member. The launch shares all the members' elements.
KERNEL check_diagonal(global scalar* diagonal_buffer, global const long* diagonal_table,
                      long8 diagonal_view,
                      long size, long count, long must_be_positive, global uint* codes) {
  FOR_EACH(at, size * count) {
    const long member = count == 1 ? 0 : at / size;
    const long row = at - member * size;
    note_pivot(
        codes + member, row,
        get(member_of(diagonal_buffer, diagonal_table, diagonal_view, member, GENERAL), row, 0),
        must_be_positive);
  }
}
