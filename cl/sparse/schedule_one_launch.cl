// A schedule in one launch. Groups take tasks by ticket, and wait for the done flags of the tasks
// that each needs. Those have earlier tickets, so they are with groups that have started. Nothing
// promises that such groups make progress, so a wait is bounded. When one expires every group
// leaves, and a second launch, of one group, does the leftovers in order.
//
// A stretch of levels that this would not speed up is dealt by position, as in schedule_levels.cl.

// Makes writes visible across the device. OpenCL 1.2's own fences stop at the work-group.
#if defined(__NV_CL_C_VERSION) || defined(__NVPTX__)
#define DEVICE_FENCE() asm volatile("membar.gl;" ::: "memory")
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define DEVICE_FENCE() __atomic_thread_fence(__ATOMIC_ACQ_REL)
#elif __OPENCL_C_VERSION__ == 200 || \
    (defined(__opencl_c_atomic_order_acq_rel) && defined(__opencl_c_atomic_scope_device))
#define DEVICE_FENCE() \
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#else
// Then no wait can succeed, and what follows the first level is left over.
#define NO_DEVICE_FENCE
#define DEVICE_FENCE()
#endif

INLINE uint peek(global uint* word) { return atomic_or(word, 0); }

// It holds the number of the run that set it, so flags need no clearing.
INLINE global uint* done_flag(schedule plan, long t) { return plan.progress + FIRST_DONE + t; }

// One work-item calls this.
INLINE long claim(schedule plan, long done) {
  if (plan.dealing == BY_POSITION) return next_by_position(plan, done);
  global uint* const progress = plan.progress;
  const uint run = progress[RUNS] + 1;
  if (done >= 0) atomic_xchg(done_flag(plan, done), run);
  if (plan.dealing == BY_TICKET)
    return peek(progress + EXPIRED) ? plan.end_task
                                    : plan.first_task + atomic_inc(progress + NEXT_TICKET);

  long next = progress[EXPIRED] ? greater(done + 1, plan.first_task) : plan.end_task;
  while (next < plan.end_task && *done_flag(plan, next) == run) ++next;
  if (next == plan.end_task) {
    progress[NEXT_TICKET] = progress[EXPIRED] = 0;
    progress[RUNS] = run;
  }
  return next;
}

// The group shares the tasks that task t needs. Those of earlier launches are done.
INLINE bool wait_for_needs(schedule plan, long t) {
#ifdef NO_DEVICE_FENCE
  const long limit = 0;
#else
  const long limit = plan.wait_limit;
#endif
  const uint run = plan.progress[RUNS] + 1;
  FOR_GROUP(k, plan.needs[t], plan.needs[t + 1]) {
    if (plan.needs[k] < plan.first_task) continue;
    long polls = 0;
    while (polls < limit && peek(done_flag(plan, plan.needs[k])) != run)
      polls = polls % 64 == 63 && peek(plan.progress + EXPIRED) ? limit : polls + 1;
    if (polls == limit) {
      atomic_xchg(plan.progress + EXPIRED, 1);
      return false;
    }
  }
  return true;
}

INLINE long next_task(schedule plan, long done, local long* claimed) {
  const bool by_ticket = plan.dealing == BY_TICKET;
  if (by_ticket) DEVICE_FENCE();
  SYNC_ALL();
  if (ITEM == 0) {
    if (by_ticket) DEVICE_FENCE();
    claimed[0] = claimed[1] = claim(plan, done);
  }
  SYNC();
  if (by_ticket && claimed[0] < plan.end_task) {
    if (!wait_for_needs(plan, claimed[0])) claimed[1] = plan.end_task;
    DEVICE_FENCE();
  }
  SYNC_ALL();
  if (by_ticket) DEVICE_FENCE();
  return claimed[1];
}
