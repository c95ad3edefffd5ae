// Oclgrind 21.10 lacks an intrinsic that inlining a struct's return emits, in unoptimised code.
typedef struct {
  long first, second, third;
} triple;

static inline __attribute__((always_inline)) triple made(int n) {
  const triple result = {n, n, n};
  return result;
}

kernel void check(global int* right, int n) {
  const triple t = made(n);
  right[get_local_id(0)] = t.third == n;
}
