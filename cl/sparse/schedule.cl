// How the groups of a launch get the tasks of a schedule.
//
// By levels, group g takes every GROUPS-th task from first + g. Either the tasks are independent or
// there is one group, which is all that OpenCL 1.2 can be relied on for.
//
// In one launch, groups take tasks by ticket, and wait for the done flags of the tasks that each
// needs. Those have earlier tickets, so they are with groups that have started. Nothing promises
// that such groups make progress, so a wait is bounded. When one expires every group leaves, and
// a second launch, of one group, does the leftovers in order.

#define BY_POSITION 0
#define BY_TICKET 1
#define LEFTOVERS 2

#define SCHEDULE                                                                          \
  global const task *tasks, global const int *needs, global uint *progress, long first_task, \
      long end_task, long dealing, long wait_limit

#if !ONE_LAUNCH

#define FOR_TASKS(t) for (long t = first_task + GROUP_X; t < end_task; t = next_task(t))

INLINE long next_task(long done) {
  SYNC_ALL();
  return done + GROUPS;
}

#else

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
#define NO_HAND_OVER
#define DEVICE_FENCE()
#endif

// A done flag holds the number of the run that set it, so flags need no clearing.
#define NEXT_TICKET (progress + 0)
#define EXPIRED (progress + 1)
#define RUNS (progress + 2)
#define DONE(t) (progress + PROGRESS_HEADER + (t))

INLINE uint peek(global uint* word) { return atomic_or(word, 0); }

// One work-item calls this. `done` is the task that its group has just finished, or -1.
INLINE long claim(SCHEDULE, long done) {
  if (dealing == BY_POSITION) return done < 0 ? first_task + GROUP_X : done + GROUPS;
  const uint run = *RUNS + 1;
  if (done >= 0) atomic_xchg(DONE(done), run);
  if (dealing == BY_TICKET) return peek(EXPIRED) ? end_task : first_task + atomic_inc(NEXT_TICKET);

  long next = *EXPIRED ? greater(done + 1, first_task) : end_task;
  while (next < end_task && *DONE(next) == run) ++next;
  if (next == end_task) {
    *NEXT_TICKET = *EXPIRED = 0;
    *RUNS = run;
  }
  return next;
}

// The group shares the tasks that task t needs. Those of earlier launches are done.
INLINE bool wait_for_needs(SCHEDULE, long t) {
#ifdef NO_HAND_OVER
  wait_limit = 0;
#endif
  const uint run = *RUNS + 1;
  FOR_GROUP(k, needs[t], needs[t + 1]) {
    if (needs[k] < first_task) continue;
    long polls = 0;
    while (polls < wait_limit && peek(DONE(needs[k])) != run)
      polls = polls % 64 == 63 && peek(EXPIRED) ? wait_limit : polls + 1;
    if (polls == wait_limit) {
      atomic_xchg(EXPIRED, 1);
      return false;
    }
  }
  return true;
}

#define PASS_SCHEDULE tasks, needs, progress, first_task, end_task, dealing, wait_limit

INLINE long next_task(SCHEDULE, long done, local long* shared) {
  if (dealing == BY_TICKET) DEVICE_FENCE();
  SYNC_ALL();
  if (ITEM == 0) {
    if (dealing == BY_TICKET) DEVICE_FENCE();
    shared[0] = shared[1] = claim(PASS_SCHEDULE, done);
  }
  SYNC();
  if (dealing == BY_TICKET && shared[0] < end_task) {
    if (!wait_for_needs(PASS_SCHEDULE, shared[0])) shared[1] = end_task;
    DEVICE_FENCE();
  }
  SYNC_ALL();
  if (dealing == BY_TICKET) DEVICE_FENCE();
  return shared[1];
}

#define FOR_TASKS(t)                                                  \
  local long claimed[2];                                              \
  for (long t = -1; (t = next_task(PASS_SCHEDULE, t, claimed)) < end_task;)

#endif
