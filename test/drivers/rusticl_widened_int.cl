// Rusticl 22.3: an int that was widened to long compares wrongly with a constant.
kernel void check(global int* right, int n) {
  const long one = n - 3;
  right[get_local_id(0)] = one < 2;
}
