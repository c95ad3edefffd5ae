// Cholesky of a diagonal block, by one group.
MANY_REGISTERS KERNEL potrf(global scalar* a_buffer, global const long* a_table, long8 a_view,
                            long n) {
  local cholesky_memory shared;
  cholesky_in_team(open_as_stored(a_buffer, a_table, a_view), (int)n, (int)n, 0, &shared);
}
