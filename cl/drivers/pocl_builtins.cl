// PoCL parses its header of 18,000 built-in functions for every program, which takes longer than
// most programs do. The host turns that header off, and this declares the few that kernels call.
// Each has all its scalar forms, so that no call is converted where the full header would match.
#ifdef WITHOUT_POCL_HEADER
#define BUILT_IN __attribute__((overloadable))
#define PURE __attribute__((overloadable, const))

size_t PURE get_global_id(uint);
size_t PURE get_global_offset(uint);
size_t PURE get_group_id(uint);
size_t PURE get_local_id(uint);
size_t PURE get_num_groups(uint);
void BUILT_IN __attribute__((convergent)) barrier(cl_mem_fence_flags);

#define DECLARE_REAL(T, INTS, MASK) \
  T PURE clamp(T, T, T);            \
  T PURE fabs(T);                   \
  T PURE fma(T, T, T);              \
  T PURE fmax(T, T);                \
  T PURE hypot(T, T);               \
  INTS PURE ilogb(T);               \
  MASK PURE isfinite(T);            \
  T PURE ldexp(T, INTS);            \
  T PURE sqrt(T);
#define DECLARE_VECTOR(T, N, MASK) \
  DECLARE_REAL(T##N, int##N, MASK##N) int PURE all(MASK##N);
#define DECLARE_REALS(T, MASK)                                                   \
  DECLARE_REAL(T, int, int) DECLARE_VECTOR(T, 2, MASK) DECLARE_VECTOR(T, 4, MASK) \
  DECLARE_VECTOR(T, 8, MASK) DECLARE_VECTOR(T, 16, MASK)
DECLARE_REALS(float, int)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
DECLARE_REALS(double, long)
float2 PURE convert_float2(double2);
double2 PURE convert_double2(float2);
#endif

#define DECLARE_INTEGER(T) T PURE clamp(T, T, T); T PURE clz(T); T PURE popcount(T);
#define DECLARE_INTEGERS(T) DECLARE_INTEGER(T) DECLARE_INTEGER(u##T)
DECLARE_INTEGERS(char) DECLARE_INTEGERS(short) DECLARE_INTEGERS(int) DECLARE_INTEGERS(long)

#define DECLARE_ATOMICS(SPACE, T)                      \
  T BUILT_IN atomic_add(volatile SPACE T*, T);         \
  T BUILT_IN atomic_cmpxchg(volatile SPACE T*, T, T);  \
  T BUILT_IN atomic_dec(volatile SPACE T*);            \
  T BUILT_IN atomic_inc(volatile SPACE T*);            \
  T BUILT_IN atomic_max(volatile SPACE T*, T);         \
  T BUILT_IN atomic_min(volatile SPACE T*, T);         \
  T BUILT_IN atomic_or(volatile SPACE T*, T);          \
  T BUILT_IN atomic_xchg(volatile SPACE T*, T);
DECLARE_ATOMICS(global, int) DECLARE_ATOMICS(global, uint)
DECLARE_ATOMICS(local, int) DECLARE_ATOMICS(local, uint)
#endif
