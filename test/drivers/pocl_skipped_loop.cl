// PoCL 3.1 skips the loop over j, whose bounds differ among work-items but not among rounds.
// It is right if the bounds depend on k.
kernel void check(global int* right, int n) {
  local int targets[4][4], all[4][16];
  const int item = get_local_id(0), team = item / 4, lane = item % 4;
  const int rows = team < n - 1 ? n - 1 : 0, searched = item < n - 1 ? n - 1 : 0;
  local int* a = all[team];
  for (int at = lane; at < 16; at += 4) a[at] = at + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < n - 1; ++k) {
    if (k < searched) targets[item][k] = n - 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = lane; j < rows; j += 4) a[k + 4 * j] = a[targets[team][k] + 4 * j];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = k + 1 + lane; i < rows; i += 4) a[i + 4 * k] += a[5 * k];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  right[item] = rows == 0 || (a[0] == 3 && a[4] == 7 && a[8] == 11);
}
