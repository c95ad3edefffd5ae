// A schedule by levels. Either a launch's tasks are independent or it has one group, which is all
// that OpenCL 1.2 can be relied on for.
INLINE long next_task(schedule plan, long done, local long* claimed) {
  SYNC_ALL();
  return next_by_position(plan, done);
}
