// llvmpipe 22.3: a work-item that leaves a loop before others loses what it read in its last round.
kernel void check(global int* right, int n) {
  const int item = get_local_id(0);
  right[item] = -(item % n);
  int found;
  do found = atomic_inc(right + item);
  while (found <= 0);
  right[item] = found == 1;
}
