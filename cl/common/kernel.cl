// How every kernel is declared, and how a group shares out loops in either shape.

// On NVIDIA's GPUs the host defines NVIDIA_ARCH as the major number of the compute capability.

// Intel's CPU runtime would vectorize even a group of one, which takes it minutes for some
// programs.
#if GROUP == 1 && defined(cl_intel_vec_len_hint)
#define KERNEL kernel __attribute__((reqd_work_group_size(1, 1, 1), intel_vec_len_hint(1))) void
#elif CPU_SHAPE
// PoCL before 6 can abort if a kernel that requires a size is running when its binary is saved.
#define KERNEL kernel void
#else
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
#endif
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

// Goes before a kernel that keeps much in registers. Intel's compiler would choose 32 lanes for
// Ponte Vecchio, which leaves each too few. It alone has no images; on Intel's other GPUs 16 is too
// many. MOST_REGISTERS also halves its threads, which gives each twice the registers.
#if defined(cl_intel_required_subgroup_size) && !defined(__IMAGE_SUPPORT__) && GROUP >= 16
#define MANY_REGISTERS __attribute__((intel_reqd_sub_group_size(16)))
#define MOST_REGISTERS MANY_REGISTERS __attribute__((annotate("num-thread-per-eu 4")))
#else
#define MANY_REGISTERS
#define MOST_REGISTERS
#endif

// For a loop of a few rounds, where unrolling costs more than it saves.
#define ROLLED _Pragma("unroll 1")

// Oclgrind, which runs unoptimised code, lacks an intrinsic that inlining a struct's return emits.
#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static
#endif

// SYNC() makes a group's writes to local memory visible to it, and SYNC_ALL() those to any memory.
#if GROUP == 1
#define ITEM 0
#define SYNC()
#define SYNC_ALL()
#else
#define ITEM ((int)get_local_id(0))
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)
#define SYNC_ALL() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

// Rusticl 22.3 gets a < b wrong if one is a constant and the other an int that was widened to long.
// Unrolling and inlining make constants where the source has none. Other compilers fold this back.
#define IS_LESS(a, b) ((long)(a) - (long)(b) < 0)

// The group shares first <= i < last.
#define FOR_GROUP(i, first, last) for (long i = (first) + ITEM; IS_LESS(i, last); i += GROUP)

// The built-in min and max are library calls on PoCL, which hide loop bounds from the optimiser.
INLINE long lesser(long a, long b) { return IS_LESS(a, b) ? a : b; }
INLINE long greater(long a, long b) { return IS_LESS(b, a) ? a : b; }

// A number this near underflow may have lost digits, so no size is taken to be smaller.
INLINE real at_least_tiny(real size) {
  const real tiny = REAL_MIN / REAL_EPSILON;
  return size < tiny ? tiny : size;
}

// OpenCL's own prefetch() does nothing on PoCL or NVIDIA.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#elif NVIDIA_ARCH
#define PREFETCH(address) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address))
#else
#define PREFETCH(address)
#endif

// Reads a word that others change by atomics, and may give an earlier value. A processor's atomics
// are slow, even to read, and NVIDIA's take turns at a word that many want.
#if CPU_SHAPE && (defined(__x86_64__) || defined(__aarch64__))
#define PEEK(word) (*(volatile global int*)(word))
#elif NVIDIA_ARCH
#define PEEK(word) (*(word))
#else
#define PEEK(word) atomic_or((global int*)(word), 0)
#endif

// For an array that is read in order. A processor's own prefetcher stops at the end of each page.
#define READ_AHEAD(address) PREFETCH((size_t)(address) + 2048)
