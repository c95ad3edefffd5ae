// A launch does one step for all the fronts of a level. A task is (front, from, to, slot).

KERNEL assemble_squares(SEARCH_PARAMETERS) {
  const search_job job = SEARCH_JOB;
  const int4 task = tasks[GROUP_X];
  assemble_square(&job, task.x, slots[task.w].x, task.y, task.z);
}

MANY_REGISTERS KERNEL seek_pivots(SEARCH_PARAMETERS) {
  const search_job job = SEARCH_JOB;
  const int4 task = tasks[GROUP_X];
  local extremes shares[2 * GROUP];
  if (!has_more_to_try(states + task.x)) return;
  seek_round(&job, task.x, (int)turn, delays + task.w, shares);
}

MANY_REGISTERS KERNEL update_squares(SEARCH_PARAMETERS) {
  const search_job job = SEARCH_JOB;
  const int4 task = tasks[GROUP_X];
  if (states[task.x].turn == turn) update_square(&job, task.x, task.y, task.z);
}
