// One elimination: a row less a multiple of an earlier row of U, wherever their patterns meet.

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

  if (!ALL_ROWS_SHORT && (end - start) / 8 > remaining) {
    for (int at = e + 1 + place_in(team); at < row.left.end; at += team) {
      const int f = search(u.columns, start, end, l.columns[at]);
      if (f >= 0) subtract(l.values, at, multiple, u.values + f);
    }
    for (int at = row.right.start + place_in(team); at < row.right.end; at += team) {
      const int f = search(u.columns, start, end, u.columns[at]);
      if (f >= 0) subtract(u.values, at, multiple, u.values + f);
    }
    const int f = place_in(team) == 0 ? search(u.columns, start, end, row.number) : -1;
    return f >= 0 ? reduced(pivot, row, u, f, l.values[e], multiple) : pivot;
  }

  int f = start + place_in(team), cursor = e + 1;
  ROLLED
  for (; f < end && u.columns[f] < row.number; f += team)
    subtract(l.values, find(row.left, &cursor, u.columns[f]), multiple, u.values + f);
  if (f < end && u.columns[f] == row.number) {
    pivot = reduced(pivot, row, u, f, l.values[e], multiple);
    f += team;
  }
  cursor = row.right.start;
  ROLLED
  for (; f < end && !row.hermitian; f += team)
    subtract(u.values, find(row.right, &cursor, u.columns[f]), multiple, u.values + f);
  return pivot;
}
