// The steps by which a team factors one row.

// The diagonal is multiplied by 1 + shift. `tolerance` and `boost` are relative to the row's size.
typedef struct {
  real shift, tolerance, boost;
  global int* boosts;
} pivot_rules;

typedef struct {
  triangle l, u;
  global const int* shortcuts;
  global scalar* pivots;
  pivot_rules rules;
  bool hermitian;
} factors;

// A group's local memory.
typedef struct {
  local int* tables;
  local scalar* sums;
} local_memory;

// The row in slot `l_slot` of L, or an empty one unless it is `active`. `table` is the team's, with
// `capacity` for each side; a capacity of 0 promises that both sides are short.
INLINE target row_at(factors m, int l_slot, bool active, bool hermitian, local int* table,
                     int capacity) {
  const int i = row_in(m.l, l_slot), u_slot = slot_of(m.u, i);
  const target row = {
      i, look_up_in(m.l.columns, m.l.starts[l_slot], m.l.starts[l_slot + active], table, capacity),
      look_up_in(m.u.columns, m.u.starts[u_slot], m.u.starts[u_slot + (active && !hermitian)],
                 table + capacity, capacity),
      hermitian};
  return row;
}

// Copies the row from the caller's values, and gives this member's part of the pivot and of the sum
// of the row's magnitudes. One member `leads`.
INLINE scalar load_row(factors m, origin a, target row, bool leads, int team, real* size) {
  const scalar diagonal = leads ? value_of(a, a.diagonals[row.number]) : ZERO;
  *size = magnitude(diagonal);
  *size += gather_side(a, row.number, false, m.l.values, row.left.start, row.left.end, team);
  *size += gather_side(a, row.number, true, m.u.values, row.right.start, row.right.end, team);
  return diagonal * (1 + m.rules.shift);
}

// Makes the row's eliminations in order, and returns this member's part of the pivot. The whole
// group must call this, with as many `steps` as its longest row has entries in L.
INLINE scalar eliminate_row(factors m, target row, int steps, scalar pivot, int team) {
  if (GROUP > 1 || steps > 0) {
    clear_table(row.left, team);
    clear_table(row.right, team);
    SYNC_ALL();
    fill_table(row.left, team);
    fill_table(row.right, team);
    SYNC();
  }
  for (int k = 0; k < steps; ++k) {
    const int e = row.left.start + k;
    const bool has_entry = CPU_SHAPE || e < row.left.end;
    scalar multiple = ZERO;
    if (has_entry) {
      multiple = divide(m.l.values[e], m.pivots[m.l.columns[e]]);
      const int f = CPU_SHAPE || m.shortcuts ? m.shortcuts[e] : NO_SHORTCUT;
      if (f >= 0) {
        if (place_in(team) == 0) pivot = reduced(pivot, row, m.u, f, m.l.values[e], multiple);
      } else if (f == NO_SHORTCUT) {
        pivot = eliminate(row, m.l, m.u, e, multiple, pivot, team);
      }
    }
    SYNC_ALL();
    if (has_entry && place_in(team) == 0) m.l.values[e] = multiple;
  }
  return pivot;
}

INLINE bool guards_pivots(factors m) { return m.rules.tolerance > 0 || m.rules.boost > 0; }

// A pivot of at most `least` becomes `boosted`, with its own sign, or zero if that is zero.
// A row whose size is not finite gives no scale to judge by.
INLINE scalar guarded(scalar pivot, real least, real boosted, global int* boosts) {
  if (!(magnitude(pivot) <= least && isfinite(least))) return pivot;
  if (boosted == 0) return ZERO;
  atomic_inc(boosts);
  return is_zero(pivot) ? from_real(boosted) : pivot / modulus(pivot) * boosted;
}

INLINE void store_pivot(factors m, target row, scalar pivot, real size, bool guard) {
  if (guard) pivot = guarded(pivot, size * m.rules.tolerance, size * m.rules.boost, m.rules.boosts);
  m.pivots[row.number] = row.hermitian ? from_real(real_part(pivot)) : pivot;
}
