// Finds the vertices of high-order elements in the graph of the nodes, whose rows are sorted.
//
// A node covers another if its row is longer and holds all of the other's. The elements round a
// vertex include all those round one of its edges, so it covers the nodes on that edge.

// No element has rows as long as these, and comparing them would take too long.
enum { LONGEST_COVERED = 512, LONGEST_COVER = 4096 };

INLINE bool is_covered_by(plain g, long u, long v) {
  long e = g.offsets[u], f = g.offsets[v];
  const long end = g.offsets[u + 1], last = g.offsets[v + 1];
  if (last - f <= end - e || end - e > LONGEST_COVERED || last - f > LONGEST_COVER ||
      g.columns[last - 1] < g.columns[end - 1])
    return false;
  ROLLED
  for (; e < end && g.columns[f] <= g.columns[e]; ++f) {
    e += g.columns[f] == g.columns[e];
    if (f + 1 == last) break;
  }
  return e == end;
}

// Adds to *balance the sampled nodes that have two covers or more, less the others.
KERNEL sample_covers(PLAIN(g), long samples, long spacing, global int* balance) {
  OPEN(g);
  int sum = 0;
  FOR_EACH(k, samples) {
    const long u = sampled_row(k, spacing);
    int count = 0;
    FOR_ROW(e, g, u) count += is_covered_by(g, u, g.columns[e]);
    sum += count >= 2 ? 1 : -1;
  }
  if (sum != 0) atomic_add(balance, sum);
}

KERNEL mark_covers(PLAIN(g), long nodes, global uchar* covers, global int* is_covered) {
  OPEN(g);
  FOR_EACH(u, nodes) {
    int some = 0;
    FOR_ROW(e, g, u) {
      const int found = is_covered_by(g, u, g.columns[e]);
      covers[e] = (uchar)found;
      some |= found;
    }
    is_covered[u] = some;
  }
}

// A node is kept unless it lies between two that have no cover. So are the vertices on a boundary
// that an inner one covers, and the nodes beside a vertex that has lost some or all of its unknowns.
KERNEL flag_kept(PLAIN(g), long nodes, NODES(n), global const uchar* covers,
                 global const int* is_covered, global int* flags) {
  OPEN(g);
  OPEN_NODES(n);
  FOR_EACH(u, nodes) {
    const long needed = lesser(size_of_node(n, u), n.size);
    int count = 0;
    FOR_ROW(e, g, u) {
      const int v = g.columns[e];
      count += covers[e] & (is_covered[v] ^ 1) & (size_of_node(n, v) >= needed);
    }
    flags[u] = count < 2;
  }
}

// The pattern of the prolongator, by nodes, from the scanned flags. A kept node takes from itself,
// and any other from up to `reach` kept covers. With no `columns`, `offsets` gets the rows' lengths.
KERNEL list_vertices(PLAIN(g), long nodes, global const uchar* covers, global const int* numbers,
                     long reach, global int* offsets, global int* columns) {
  OPEN(g);
  FOR_EACH(u, nodes) {
    int count = numbers[u + 1] - numbers[u];
    if (count > 0) {
      if (columns) columns[offsets[u]] = numbers[u];
    } else {
      FOR_ROW(e, g, u) {
        const int v = g.columns[e];
        if (!covers[e] || numbers[v + 1] == numbers[v] || count == reach) continue;
        if (columns) columns[offsets[u] + count] = numbers[v];
        ++count;
      }
    }
    if (!columns) offsets[u] = count;
  }
}

// The matrix with a row for each kept node, and one entry in that node's column.
KERNEL list_kept(long nodes, global const int* numbers, global int* offsets, global int* columns) {
  FOR_EACH(k, numbers[nodes] + 1) offsets[k] = (int)k;
  FOR_EACH(u, nodes) if (numbers[u + 1] > numbers[u]) columns[numbers[u]] = (int)u;
}
