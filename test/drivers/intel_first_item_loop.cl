// Intel's CPU runtime 2026 crashes while it compiles this.
kernel __attribute__((reqd_work_group_size(16, 1, 1))) void check(global int* right, int n) {
  long start = 5;
  for (int k = 0; k <= 7 && (int)get_local_id(0) == 0; ++k) {
    right[2 * k] = 1;
    right[2 * k + 1] = (int)start > 0;
    start += (long)n / (8 << k);
  }
}
