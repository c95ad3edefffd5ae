// Oclgrind 21.10 crashes on a vector joined from halves, when it checks for uninitialised values.
kernel void check(global int* right, int n) {
  const float4 a = (float4)(n, 1, 2, 3), b = (float4)(4, 5, 6, n);
  const float4 evens = (float4)(a.even, b.even);
  right[get_local_id(0)] = evens.x == n && evens.y == 2 && evens.z == 4 && evens.w == 6;
}
