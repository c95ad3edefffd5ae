// A task takes the fronts `from` to its own: a subtree, or one front above the subtrees. On the way
// forward, `targets` sends what they add to rows outside the task to the slots of its last front.

// Clears a task's slots, and takes in those of the tasks below it.
INLINE void gather_slots(global const front* fronts, global const int* parent_rows, int4 task,
                         const trapezoid* last, global part* x) {
  global part* slots = x + (long)fronts[task.x].slots * WIDTH;
  for (long i = 0; i < (long)(last->order - last->pivots) * WIDTH; ++i) slots[i] = ZERO_PART;
  for (int c = task.y == task.x ? fronts[task.x].child : -1; c >= 0; c = fronts[c].sibling) {
    global const front* child = fronts + c;
    for (long i = 0; i < child->order - child->pivots; ++i) {
      global part* to = x + unknown_of(last, parent_rows[child->rows + i]) * WIDTH;
      UNROLLED(v, WIDTH) to[v] = part_plus(to[v], x[(child->slots + i) * WIDTH + v]);
    }
  }
}

// Each task's bundles are cut into `shares`.
KERNEL solve_fronts(SOLVE_PARAMETERS) {
  const heap h = HEAP_BUFFERS;
  global scalar* room = rooms + GROUP_X * room_each;
  FOR_TICKETS(ticket, task_count * shares, counter) {
    const int4 task = tasks[first_task + ticket / shares];
    const long share = ticket % shares;
    const long first = bundles * share / shares, end = bundles * (share + 1) / shares;
    for (long b = first; b < end && !backward; ++b) {
      const trapezoid last = OPEN_TRAPEZOID(task.x, targets);
      gather_slots(fronts, parent_rows, task, &last, unknowns + b * height * WIDTH);
    }
    for (int k = task.y; k <= task.x; ++k) {
      const trapezoid t =
          OPEN_TRAPEZOID(backward ? task.x + task.y - k : k, backward ? rows : targets);
      for (long b = first; b < end; ++b) {
        global part* x = unknowns + b * height * WIDTH;
        if (backward) solve_backward(&t, x, room); else solve_forward(&t, x, room);
      }
    }
  }
}
