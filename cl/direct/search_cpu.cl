// A task searches a whole subtree, or does its share of one step of a large front.

// A front lies on one of two stacks, at either end of the core's room, and its children on the
// other. The root has a slot of its own. Returns -1 if it does not fit.
INLINE long place_front(const search_job* job, int number, int root, long2 slot, long room,
                        long room_size, long tops[2]) {
  global const front* f = job->fronts + number;
  const int delayed = delayed_to(job, number), stack = job->states[number].stack;
  const long size = square_size(f->order + delayed, f->pivots + delayed);
  if (number == root) return size <= slot.y ? slot.x : -1;
  tops[stack] += size;
  if (tops[0] + tops[1] > room_size) return -1;
  const long address = room + (stack == 0 ? tops[0] - size : room_size - tops[1]);
  for (int c = f->child; c >= 0; c = job->fronts[c].sibling)
    tops[1 - stack] -= square_size(job->states[c].order, job->states[c].candidates);
  return address;
}

INLINE void choose_stacks(const search_job* job, int first, int root) {
  job->states[root].stack = 0;
  for (int number = root; number >= first; --number)
    for (int c = job->fronts[number].child; c >= 0; c = job->fronts[c].sibling)
      job->states[c].stack = 1 - job->states[number].stack;
}

// With SUBTREES a task's `from` is the first of its fronts. If they outgrow their room, or any
// `most_slack`, its delays are -1.
KERNEL search_fronts(SEARCH_PARAMETERS) {
  const search_job job = SEARCH_JOB;
  local extremes shares[2];
  const bool whole = stage == SUBTREES;
  FOR_TICKETS(ticket, task_count, counter) {
    const int4 task = tasks[ticket];
    long tops[2] = {0, 0};
    if (whole) choose_stacks(&job, task.y, task.x);
    for (int number = whole ? task.y : task.x; number <= task.x; ++number) {
      const long address = whole ? place_front(&job, number, task.x, slots[task.w],
                                               rooms + GROUP_X * room_each, room_each, tops)
                                 : slots[task.w].x;
      // As `delays_allowed` in pivot_search.cpp.
      const bool is_swollen =
          most_slack > 0 && delayed_to(&job, number) > most_slack * (8 + fronts[number].order / 8);
      if (address < 0 || (whole && is_swollen)) {
        delays[task.w] = -1;
        break;
      }
      const int from = whole ? 0 : task.y, to = whole ? INT_MAX : task.z;
      if (whole || stage == ASSEMBLE) assemble_square(&job, number, address, from, to);
      global const sought* state = states + number;
      do {
        if (whole || (stage == SEEK && has_more_to_try(state)))
          seek_round(&job, number, (int)turn, delays + task.w, shares);
        if (whole || (stage == UPDATE && state->turn == turn))
          for (int j = from; j < fewer(to, state->order); j += BLOCK)
            update_square(&job, number, j, fewer(j + BLOCK, to));
      } while (whole && has_more_to_try(state));
    }
  }
}
