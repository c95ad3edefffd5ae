// Right-hand sides or solutions, whose row stride is a constant unless the program is for any.
INLINE matrix open_columns(global scalar* buffer, global const long* table, long8 view) {
  const matrix a = {buffer + member_offset(table, view, 0), increment(view.s1), view.s2, GENERAL,
                    (int)view.s3};
  return a;
}

// If the program is COMPACT, the triangle's columns and values are those of compact.cl, and the
// diagonal holds reciprocals by which B is multiplied first. NARROW columns are as in layout.cl.
INLINE scalar value_at(triangle t, long e) {
  return from_stored(((global const stored*)t.values)[e]);
}
INLINE int column_at(triangle t, long e, int anchor) {
  return NARROW ? anchor + ((global const ushort*)t.columns)[e] : t.columns[e];
}
INLINE int anchor_for(global const int* anchors, long slot) {
  return NARROW ? anchors[(ulong)slot / ANCHOR_ROWS] : 0;
}
