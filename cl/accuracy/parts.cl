// Finds the parts of a system, by a union-find without locks (Jaiganesh and Burtscher). A parent is
// never after its child, so a part ends up named by its first unknown whatever the work-items'
// order.

// A row with more entries is not searched, since many rows may refer to it.
#define LONGEST_SEARCH 1024

INLINE int parent_of(global int* parents, long j) { return PEEK(parents + j); }

// It halves the path as it goes.
INLINE int root_of(global int* parents, long start) {
  int child = (int)start, parent = parent_of(parents, start);
  for (int next = parent_of(parents, parent); next != parent; next = parent_of(parents, parent)) {
    atomic_min(parents + child, next);
    child = parent;
    parent = next;
  }
  return parent;
}

// Gives the root of the two together.
INLINE int join(global int* parents, int one, long other) {
  int first = root_of(parents, one), second = root_of(parents, other);
  while (first != second) {
    const int earlier = first < second ? first : second, later = first + second - earlier;
    const int found = atomic_cmpxchg(parents + later, later, earlier);
    first = earlier;
    second = found == later ? earlier : found;
  }
  return first;
}

KERNEL start_parts(long count, global int* parents) {
  FOR_EACH(j, count) parents[j] = (int)j;
}

// Whether row j feels unknown i at least `share` times as strongly as row i feels j, which is with
// `size`, or else feels it that strongly beside its own largest coefficient. If not, j may be in
// other units.
INLINE bool is_mutual(const entries* a, long i, long j, real size, real share) {
  const long first = first_entry(a, j), end = end_of_entries(a, j);
  if (i == j) return true;
  if (end - first > LONGEST_SEARCH) return false;
  real largest = 0, back = 0;
  for (long e = first; e < end; ++e) {
    const real own = magnitude(value_at(a, j, e));
    largest = own > largest ? own : largest;
    back += column_at(a, e) == i ? own : 0;
  }
  return back > share * (size < largest ? size : largest);
}

// Joins the unknowns whose coefficients in a row are mutual, and at least `share` of its largest.
KERNEL join_parts(ENTRY_PARAMETERS, scalar share, global int* parents) {
  OPEN_ENTRIES(a);
  FOR_EACH(i, block_rows * a.block) {
    const long first = first_entry(&a, i), end = end_of_entries(&a, i);
    real largest = 0;
    for (long e = first; e < end; ++e) {
      const real size = magnitude(value_at(&a, i, e));
      largest = size > largest ? size : largest;
    }
    int root = -1;
    for (long e = first; e < end; ++e) {
      const real size = magnitude(value_at(&a, i, e));
      if (size <= real_part(share) * largest) continue;
      const long j = column_at(&a, e);
      if (root >= 0) root = root_of(parents, root);
      const int parent = root_of(parents, j);
      if (parent == root || !is_mutual(&a, i, j, size, real_part(share))) continue;
      root = root < 0 ? parent : join(parents, root, j);
    }
  }
}

KERNEL name_parts(long count, global int* parents, global int* parts) {
  FOR_EACH(j, count) parts[j] = root_of(parents, j);
}
