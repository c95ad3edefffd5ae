// Rusticl 22.3: assigning to a struct parameter changes the caller's copy.
typedef struct {
  long first, second, third;
} triple;

static long moved(triple copy, int by) { return copy.first += by; }

kernel void check(global int* right, int n) {
  const triple original = {n, n, n};
  right[get_local_id(0)] = moved(original, 1) == n + 1 && original.first == n;
}
