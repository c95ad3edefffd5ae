// SUB_GROUPS says whether kernels reduce within sub-groups, which needs no barrier. They do so only
// for a whole group, since nothing promises which work-items a sub-group has, except with WARPS.
// Clang defines the extensions' macros for some devices that lack them, so the host has a say too.
#if WANTS_SUB_GROUPS && NVIDIA_ARCH >= 7 && GROUP >= 32
#define WARPS 1
#define SUB_GROUPS 1
#elif !WANTS_SUB_GROUPS || !defined(DEVICE_HAS_SUB_GROUPS) || GROUP == 1
#define SUB_GROUPS 0
#elif defined(cl_intel_subgroups) || (__OPENCL_C_VERSION__ >= 300 && defined(__opencl_c_subgroups))
#define SUB_GROUPS 1
#elif defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ >= 200
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define SUB_GROUPS 1
#else
#define SUB_GROUPS 0
#endif

// In local memory, a reduction first leaves this many results, and then each work-item combines
// them all. Barriers cost more than the extra steps.
enum { FINALISTS = 16 };

#if WARPS
// NVIDIA's driver has no extension for sub-groups, but it takes PTX. A warp is 32 neighbouring
// work-items, all of which must make these calls.
enum { WARP = 32, SUB_GROUP_COUNT = GROUP / WARP };
#define SUB_GROUP (ITEM / WARP)
#define LEADS_SUB_GROUP (ITEM % WARP == 0)

// The value of the work-item whose number differs from this one's in these bits.
INLINE int word_across(int word, int bits) {
  int other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(word), "r"(bits));
  return other;
}
INLINE real real_across(real value, int bits) {
  union {
    real whole;
    int words[sizeof(real) / 4];
  } moved = {value};
  UNROLLED(k, sizeof(real) / 4) moved.words[k] = word_across(moved.words[k], bits);
  return moved.whole;
}

// Over a power of two of neighbours. Each of them gets the same bits.
INLINE real sum_in_warp(real value, int neighbours) {
  for (int bit = 1; bit < neighbours; bit *= 2) value += real_across(value, bit);
  return value;
}
INLINE real sum_in_sub_group(real value) { return sum_in_warp(value, WARP); }
INLINE real most_in_sub_group(real value) {
  UNROLLED(k, 5) value = fmax(value, real_across(value, 1 << k));
  return value;
}
INLINE int least_in_sub_group(int value) {
  UNROLLED(k, 5) value = min(value, word_across(value, 1 << k));
  return value;
}
#elif SUB_GROUPS
#define SUB_GROUP_COUNT ((int)get_num_sub_groups())
#define SUB_GROUP ((int)get_sub_group_id())
#define LEADS_SUB_GROUP (get_sub_group_local_id() == 0)
INLINE real sum_in_sub_group(real value) { return sub_group_reduce_add(value); }
INLINE real most_in_sub_group(real value) { return sub_group_reduce_max(value); }
INLINE int least_in_sub_group(int value) { return sub_group_reduce_min(value); }
#endif
