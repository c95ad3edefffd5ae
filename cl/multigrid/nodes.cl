// Finds nodes from a pattern, and spreads patterns of nodes over their unknowns.

// Whether two sorted rows differ in at most so many columns.
INLINE bool are_alike(plain a, long i, long j, long allowed) {
  long e = a.offsets[i], f = a.offsets[j];
  const long end = a.offsets[i + 1], last = a.offsets[j + 1];
  if (end - e - (last - f) > allowed || last - f - (end - e) > allowed) return false;
  ROLLED
  while ((e < end) & (f < last) & (allowed >= 0)) {
    const int own = a.columns[e], other = a.columns[f];
    allowed -= own != other;
    e += own <= other;
    f += other <= own;
  }
  return end - e + last - f <= allowed;
}

// An unknown's leader is the first with nearly the same row, since an entry that came to zero may
// have been dropped. A false match would only slow the cycle.
KERNEL find_leaders(PLAIN(a), long rows, global int* leaders) {
  OPEN(a);
  FOR_EACH(i, rows) {
    const long allowed = lesser((a.offsets[i + 1] - a.offsets[i]) / 10, 8);
    long leader = i;
    FOR_ROW(e, a, i) if (a.columns[e] < leader && are_alike(a, i, a.columns[e], allowed)) leader = a.columns[e];
    leaders[i] = (int)leader;
  }
}

KERNEL flag_leaders(long rows, global const int* leaders, global int* flags) {
  FOR_EACH(i, rows + 1) flags[i] = i < rows && leaders[i] == i;
}

// From the scanned flags, it makes the matrix that takes each unknown to its node. A leader may
// have a leader of its own.
KERNEL number_nodes(long rows, global const int* leaders, global const int* numbers,
                    global int* counting, global int* owners) {
  FOR_EACH(i, rows + 1) counting[i] = (int)i;
  FOR_EACH(i, rows) owners[i] = numbers[leaders[leaders[i]] + 1] - 1;
}

// The last count is of all the nodes that are at least so large.
KERNEL count_sizes(long nodes, global const int* starts, long last, global int* counts) {
  FOR_EACH(u, nodes) atomic_inc(counts + lesser(starts[u + 1] - starts[u], last));
}

// For unknowns that are numbered node by node.
KERNEL list_members(long nodes, global const int* starts, global int* members, global int* owners) {
  FOR_EACH(u, nodes) {
    ROLLED
    for (int k = starts[u]; k < starts[u + 1]; ++k) {
      members[k] = k;
      owners[k] = (int)u;
    }
  }
}

// Each entry of G becomes a full block. With no `columns`, `offsets` gets the rows' lengths.
KERNEL spread_blocks(PLAIN(g), long rows, NODES(down), NODES(across), global int* offsets,
                     global int* columns) {
  OPEN(g);
  OPEN_NODES(down);
  OPEN_NODES(across);
  FOR_EACH(i, rows) {
    const long u = node_of(down, i);
    long next = 0;
    if (columns) {
      next = offsets[i];
      FOR_ROW(e, g, u) FOR_PLACES(k, across, g.columns[e]) columns[next++] = (int)member_at(across, k);
    } else {
      FOR_ROW(e, g, u) next += size_of_node(across, g.columns[e]);
      offsets[i] = (int)next;
    }
  }
}

// Each entry of G becomes the diagonal of a block.
KERNEL spread_diagonals(PLAIN(g), long nodes, long size, global int* offsets, global int* columns) {
  OPEN(g);
  if (GROUP_X == 0 && ITEM == 0) offsets[0] = 0;
  FOR_EACH(i, nodes * size) {
    const long u = (uint)i / (uint)size, copy = i - u * size;
    long next = g.offsets[u] * size + copy * (g.offsets[u + 1] - g.offsets[u]);
    FOR_ROW(e, g, u) columns[next++] = (int)(g.columns[e] * size + copy);
    offsets[i + 1] = (int)next;
  }
}

// Cuts the nodes into bundles of at most `height` unknowns. With no `members`, it only counts them.
KERNEL bundle_nodes(long nodes, NODES(n), long height, global int* numbers, global int* members) {
  OPEN_NODES(n);
  FOR_EACH(v, nodes) {
    const long size = size_of_node(n, v), count = (uint)(size + height - 1) / (uint)height;
    if (!members) numbers[v] = (int)count;
    ROLLED
    for (long k = 0; members && k < count * height; ++k)
      members[numbers[v] * height + k] = k < size ? (int)member_at(n, first_place(n, v) + k) : -1;
  }
}
