// PoCL 7.1 puts barriers into the innermost loops, even in a group of one, and then crashes.
// It is right with POCL_FORCE_PARALLEL_OUTER_LOOP=0, or after a return that depends on the work-item.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void check(global int* right, int n) {
  local int a[4];
  for (int i = 0; i < 4; ++i) a[i] = n;
  for (int j = 0; j < n; ++j) {
    int i = j;
    for (; i + 8 <= n; i += 8)
      for (int k = 0; k < j; ++k) a[i] += a[k];
    for (; i < n; ++i)
      for (int k = 0; k < j; ++k) a[i] += a[k];
  }
  right[get_global_id(0)] = a[3] == 52;
}
