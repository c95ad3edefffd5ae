// PoCL 3.1 gets these nested loops wrong when the outermost has a barrier, and right when it has
// none. PoCL 7 gets both right.
#define ADD_UP(sum)                                            \
  for (int at = (k + 1) * 2 + item % 4; at < n * 2; at += 4)   \
    for (int i = at % 2; i >= k - 1 && i < rows; i = 9) sum += at + 1

kernel void check(global int* right, int n) {
  local int sums[16];
  const int item = get_local_id(0), rows = item < 8 ? n : 0;
  sums[item] = 0;
  for (int k = 0; k < n; ++k) {
    ADD_UP(sums[item]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  int expected = 0;
  for (int k = 0; k < n; ++k) ADD_UP(expected);
  right[item] = sums[item] == expected;
}
