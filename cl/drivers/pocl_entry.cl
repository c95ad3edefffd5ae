// On PoCL, the host puts ENTER_KERNEL at the start of every kernel.

// PoCL inlines a kernel into each of its launchers, and so compiles it up to three times. LLVM
// never inlines a caller of such a function.
static __attribute__((returns_twice, noinline)) void stay_out_of_line(void) { __asm__ volatile(""); }

// No group of one has a second work-item. But PoCL 7 puts barriers into the loops that it thinks
// all work-items share, even in such a group, and then crashes or gives wrong results. After this
// test, it takes everything to depend on the work-item.
#define IS_EXTRA_ITEM (GROUP == 1 && get_local_id(0) != 0)

// In the CPU shape the host launches each kernel once on an empty grid, which compiles it.
#define ENTER_KERNEL                     \
  if (CPU_SHAPE) stay_out_of_line();     \
  if (IS_EXTRA_ITEM || (CPU_SHAPE && get_global_offset(0) == 0)) return;
