// llvmpipe 22.3: the lanes beyond a group of one keep a loop that draws tickets going, until the
// kernel's 65,535 rounds are spent. It is right after a return that depends on the work-item.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void check(global int* right, int n) {
  volatile global int* counter = right + get_global_id(0);
  *counter = 0;
  while (atomic_inc(counter) < n) {}
  int rounds = 0;
  while (rounds < *counter) ++rounds;
  *counter = rounds == n + 1;
}
