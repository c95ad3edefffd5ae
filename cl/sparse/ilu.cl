// Factors A into L U on their own pattern, by L's schedule. A team takes a row from the caller's
// values and subtracts from it a multiple of each earlier row of U, wherever the patterns meet.
//
// For a Hermitian A, U is D L^H: a row works out only its left side, and writes each entry's mirror
// image into U. That is the Cholesky factorization without its square roots.

// The row that is being factored. Its pivot is the sum of what the team's members hold.
typedef struct {
  int number;
  look_up left, right;
  bool hermitian;
} target;

INLINE void subtract(global scalar* values, int at, scalar multiple, global const scalar* term) {
  if (at >= 0) values[at] = minus_product(values[at], multiple, *term);
}

// What entry f of U, which is in the row's own column, takes from the pivot.
INLINE scalar reduced(scalar pivot, target row, triangle u, int f, scalar entry, scalar multiple) {
  if (row.hermitian) return minus_product(pivot, multiple, u.values[f] = conjugate(entry));
  return minus_product(pivot, multiple, u.values[f]);
}

// Subtracts `multiple` times the row of U that entry e of L names. It walks the shorter of the two
// rows and looks in the other, so a dense row costs the others no more than a search.
INLINE scalar eliminate(target row, triangle l, triangle u, int e, scalar multiple, scalar pivot,
                        int team) {
  const int other = slot_of(u, l.columns[e]);
  const int start = u.starts[other], end = u.starts[other + 1];
  const int remaining = row.left.end - e + row.right.end - row.right.start;

  if ((end - start) / 8 > remaining) {
    for (int at = e + 1 + MEMBER; at < row.left.end; at += TEAM) {
      const int f = search(u.columns, start, end, l.columns[at]);
      if (f >= 0) subtract(l.values, at, multiple, u.values + f);
    }
    for (int at = row.right.start + MEMBER; at < row.right.end; at += TEAM) {
      const int f = search(u.columns, start, end, u.columns[at]);
      if (f >= 0) subtract(u.values, at, multiple, u.values + f);
    }
    const int f = MEMBER == 0 ? search(u.columns, start, end, row.number) : -1;
    return f >= 0 ? reduced(pivot, row, u, f, l.values[e], multiple) : pivot;
  }

  int f = start + MEMBER, cursor = e + 1;
  ROLLED for (; f < end && u.columns[f] < row.number; f += TEAM)
    subtract(l.values, find(row.left, &cursor, u.columns[f]), multiple, u.values + f);
  if (f < end && u.columns[f] == row.number) {
    pivot = reduced(pivot, row, u, f, l.values[e], multiple);
    f += TEAM;
  }
  cursor = row.right.start;
  ROLLED for (; f < end && !row.hermitian; f += TEAM)
    subtract(u.values, find(row.right, &cursor, u.columns[f]), multiple, u.values + f);
  return pivot;
}

#if CPU_SHAPE
// In complete factors a row has every column that its eliminations reach. So if its span fits in
// `window`, it is spread out there and needs no look-up. Returns the pivot.
INLINE scalar eliminate_in_window(target row, triangle l, triangle u, global const scalar* pivots,
                                  scalar pivot, local scalar* window) {
  const int origin = l.columns[row.left.start];
#define AT(column) window[(column) - origin]
  for (int e = row.left.start; e < row.left.end; ++e) AT(l.columns[e]) = l.values[e];
  for (int e = row.right.start; e < row.right.end; ++e) AT(u.columns[e]) = u.values[e];
  AT(row.number) = pivot;
  for (int e = row.left.start; e < row.left.end; ++e) {
    const int k = l.columns[e];
    const scalar multiple = l.values[e] = over(AT(k), pivots[k]);
    long end = u.starts[k + 1];
    if (row.hermitian) {
      end = search(u.columns, u.starts[k], (int)end, row.number) + 1;
      u.values[end - 1] = conjugate(AT(k));
    }
    _Pragma("unroll 4") for (long f = u.starts[k]; f < end; ++f)
      AT((long)u.columns[f]) = minus_product(AT((long)u.columns[f]), multiple, u.values[f]);
  }
  for (int e = row.right.start; e < row.right.end; ++e) u.values[e] = AT(u.columns[e]);
  return AT(row.number);
}

INLINE bool fits_window(target row, triangle l, triangle u) {
  const int last = row.right.end > row.right.start ? u.columns[row.right.end - 1] : row.number;
  return row.left.end > row.left.start && last - l.columns[row.left.start] < WINDOW;
}
#endif

// On a grid of five or seven points, as in any graph without triangles, an elimination changes only
// the pivot. Analysis notes this for each entry of L: the one entry of U that it needs, or one of:
#define CHANGES_NOTHING -1
#define NO_SHORTCUT -2

INLINE int shortcut_for(triangle l, triangle u, int row, int e, int l_end) {
  const int other = slot_of(u, l.columns[e]), own = slot_of(u, row);
  const look_up left = look_up_in(l.columns, e + 1, l_end, 0, 0);
  const look_up right = look_up_in(u.columns, u.starts[own], u.starts[own + 1], 0, 0);
  const int start = u.starts[other], end = u.starts[other + 1];
  if (greater(end - start, greater(l_end - e, right.end - right.start)) > SHORT_ROW)
    return NO_SHORTCUT;
  int found = CHANGES_NOTHING, left_cursor = left.start, right_cursor = right.start;
  ROLLED for (int f = start; f < end; ++f) {
    const int column = u.columns[f];
    if (column == row) {
      found = f;
    } else if ((column < row ? find(left, &left_cursor, column) : find(right, &right_cursor, column)) >= 0) {
      return NO_SHORTCUT;
    }
  }
  return found;
}

// A group takes a task, and a team a row.
KERNEL find_shortcuts(global const task* tasks, TRIANGLE(l), TRIANGLE(u), global int* shortcuts) {
  OPEN_TRIANGLE(l);
  OPEN_TRIANGLE(u);
  const task rows = tasks[GROUP_X];
  const int team = rows.team;
  FOR_SLOTS(slot, rows) {
    if (slot >= rows.end_slot) return;
    for (int e = l.starts[slot] + MEMBER, end = l.starts[slot + 1]; e < end; e += TEAM)
      shortcuts[e] = shortcut_for(l, u, row_in(l, slot), e, end);
  }
}

// A pivot of at most `least` becomes `boosted`, with its own sign, or zero if that is zero.
// A row whose size is not finite gives no scale to judge by.
INLINE scalar guarded(scalar pivot, real least, real boosted, global int* boosts) {
  if (!(magnitude(pivot) <= least && isfinite(least))) return pivot;
  if (boosted == 0) return ZERO;
  atomic_inc(boosts);
  return is_zero(pivot) ? from_real(boosted) : pivot / modulus(pivot) * boosted;
}

KERNEL reset_boosts(global int* boosts) {
  if (ITEM == 0) *boosts = 0;
}

// The diagonal is multiplied by 1 + shift. `tolerance` and `boost` are relative to the row's size.
typedef struct {
  triangle l, u;
  global const int* shortcuts;
  global scalar* pivots;
  real shift, tolerance, boost;
  global int* boosts;
  // Null unless the factors are complete.
  local scalar* window;
} factors;

// The whole group must call this. `table` is the team's, with `capacity` for each side; a capacity
// of 0 promises that both sides are short.
INLINE void factor_row(factors m, origin a, task rows, int slot, bool hermitian, bool guard,
                       local int* table, int capacity, local scalar* room) {
  const int team = rows.team;
  const bool active = CPU_SHAPE || slot < rows.end_slot, leads = active && MEMBER == 0;
  const int l_slot = active ? slot : 0, i = row_in(m.l, l_slot), u_slot = slot_of(m.u, i);
  const target row = {
      i, look_up_in(m.l.columns, m.l.starts[l_slot], m.l.starts[l_slot + active], table, capacity),
      look_up_in(m.u.columns, m.u.starts[u_slot], m.u.starts[u_slot + (active && !hermitian)],
                 table + capacity, capacity),
      hermitian};

  READ_AHEAD(a.values + a.diagonals[i]);
  READ_AHEAD(m.l.values + row.left.start);
  READ_AHEAD(m.l.columns + row.left.start);
  READ_AHEAD(m.shortcuts + row.left.start);
  READ_AHEAD(m.u.values + m.u.starts[u_slot]);
  scalar pivot = leads ? value_of(a, a.diagonals[i]) : ZERO;
  real size = magnitude(pivot);
  pivot *= 1 + m.shift;
  size += gather_side(a, i, false, m.l.values, row.left.start, row.left.end, team);
  size += gather_side(a, i, true, m.u.values, row.right.start, row.right.end, team);
  int steps = CPU_SHAPE ? row.left.end - row.left.start : rows.longest;
#if CPU_SHAPE
  if (capacity > 0 && m.window && fits_window(row, m.l, m.u)) {
    pivot = eliminate_in_window(row, m.l, m.u, m.pivots, pivot, m.window);
    steps = 0;
  }
#endif
  if (GROUP > 1 || steps > 0) {
    clear_table(row.left, team);
    clear_table(row.right, team);
    SYNC_ALL();
    fill_table(row.left, team);
    fill_table(row.right, team);
    SYNC();
  }
  for (int turn = 0; turn < steps; ++turn) {
    const int e = row.left.start + turn;
    const bool has_entry = CPU_SHAPE || e < row.left.end;
    scalar multiple = ZERO;
    if (has_entry) {
      multiple = over(m.l.values[e], m.pivots[m.l.columns[e]]);
      const int f = m.shortcuts[e];
      if (f >= 0) {
        if (MEMBER == 0) pivot = reduced(pivot, row, m.u, f, m.l.values[e], multiple);
      } else if (f == NO_SHORTCUT) {
        pivot = eliminate(row, m.l, m.u, e, multiple, pivot, team);
      }
    }
    SYNC_ALL();
    if (has_entry && MEMBER == 0) m.l.values[e] = multiple;
  }

  pivot = team_sum(pivot, TEAM, room);
  size = real_part(team_sum(from_real(size), TEAM, room));
  if (leads && guard) pivot = guarded(pivot, size * m.tolerance, size * m.boost, m.boosts);
  if (leads) m.pivots[i] = hermitian ? from_real(real_part(pivot)) : pivot;
}

MANY_REGISTERS
KERNEL ilu(SCHEDULE, TRIANGLE(l), TRIANGLE(u), global const int* shortcuts, ORIGIN(a),
           global scalar* pivots, long hermitian, long complete, scalar shift, scalar tolerance,
           scalar boost, global int* boosts) {
  OPEN_TRIANGLE(l);
  OPEN_TRIANGLE(u);
  OPEN_ORIGIN(a);
  local scalar window[WINDOW];
  const factors m = {l, u, shortcuts, pivots, real_part(shift), real_part(tolerance),
                     real_part(boost), boosts, complete ? window : 0};
  const bool guard = m.tolerance > 0 || m.boost > 0;
  local int tables[2 * TABLE_SHARE * GROUP];
  local scalar room[GROUP];

  FOR_TASKS(number) {
    const task rows = tasks[number];
    const int team = rows.team;
#if CPU_SHAPE
    // The commonest case gets a copy of the loop that is rid of the others' tests.
    if (rows.longest <= SHORT_ROW && !a.sources && !hermitian && !guard) {
      FOR_SLOTS(slot, rows) factor_row(m, a, rows, slot, false, false, tables, 0, room);
      continue;
    }
#endif
    FOR_SLOTS(slot, rows)
      factor_row(m, a, rows, slot, hermitian, guard, tables + 2 * TABLE_SHARE * (ITEM - MEMBER),
                 TABLE_SHARE * TEAM, room);
  }
}
