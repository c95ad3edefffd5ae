// llvmpipe, under Rusticl 22.3: a loop silently ends after 65,535 rounds.
kernel void check(global int* right, int n) {
  uint state = get_local_id(0);
  int rounds = 0;
  for (; rounds < 20000 * n && state != 0xffffffff; ++rounds) state = (state * 5 + 1) & 0xfffffff;
  right[get_local_id(0)] = rounds == 20000 * n;
}
