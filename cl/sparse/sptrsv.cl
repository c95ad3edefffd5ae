// Right-hand sides or solutions, whose row stride is a constant unless the program is for any.
INLINE matrix open_columns(global scalar* buffer, global const long* table, long8 view) {
  const matrix a = {buffer + member_offset(table, view, 0), increment(view.s1), view.s2, GENERAL,
                    (int)view.s3};
  return a;
}
