// PoCL 3.1 and 7.1 skip the block under item == 0, a condition that is the same in every round.
// Both are right if the loop over count is unrolled, or if the condition is item == j.
kernel void check(global int* right, int n) {
  local int rounds, a[16];
  const int item = get_local_id(0);
  a[item] = 0;
  if (item == 0) rounds = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (long j = 0; j < n; ++j) {
    for (int count = 16; count > 1; count = (count + 3) / 4) barrier(CLK_LOCAL_MEM_FENCE);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) rounds = j + 1;
    for (long k = item; k < n; k += 16) a[k] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (long k = j + 1 + item; k < n; k += 16) a[k] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  right[item] = rounds == n && a[0] == n;
}
