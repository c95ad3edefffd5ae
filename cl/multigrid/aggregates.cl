// Aggregates are grown from roots, no two of which are within two strong connections. `owners` has
// each node's root, or one of these. A node that is LEFT_OUT has no graded connection, as the
// ghosts of other ranks' nodes have none. Those follow the `own` nodes.
enum { FREE = -1, LEFT_OUT = -2 };

KERNEL free_nodes(PLAIN(g), long nodes, global const uchar* grades, global int* owners) {
  OPEN(g);
  FOR_EACH(i, nodes) {
    int joined = 0;
    FOR_ROW(e, g, i) joined |= grades[e];
    owners[i] = joined ? FREE : LEFT_OUT;
  }
}

// Each free node joins the aggregate that it is best connected to, unless it is far better connected
// elsewhere: strongly where this is weak, or by twice the grade. Otherwise a piece of a stiff
// inclusion, whose like are still free or are ghosts, would be tied to the material around it.
KERNEL join_aggregates(PLAIN(g), long nodes, global const uchar* grades, global const int* owners,
                       global int* new_owners) {
  OPEN(g);
  FOR_EACH(i, nodes) {
    int owner = owners[i], best = 0;
    if (owner == FREE) {
      FOR_ROW(e, g, i) best = grades[e] > best ? grades[e] : best;
      best = best >= STRONG ? STRONG - 1 : best / 2;
      FOR_ROW(e, g, i) {
        const bool better = grades[e] > best && owners[g.columns[e]] >= 0;
        owner = better ? owners[g.columns[e]] : owner;
        best = better ? grades[e] : best;
      }
    }
    new_owners[i] = owner;
  }
}

// A node that is still free becomes an aggregate of its own.
KERNEL flag_roots(long nodes, global const int* owners, global int* flags) {
  FOR_EACH(i, nodes + 1) flags[i] = i < nodes && (owners[i] == i || owners[i] == FREE);
}

// Gives each unknown the number of its aggregate, or -1, from the scanned flags.
KERNEL number_aggregates(long nodes, NODES(n), global const int* owners, global const int* numbers,
                         global int* aggregates) {
  OPEN_NODES(n);
  FOR_EACH(i, nodes) {
    const int number = owners[i] == LEFT_OUT ? -1 : numbers[owners[i] == FREE ? i : owners[i]];
    FOR_PLACES(k, n, i) aggregates[member_at(n, k)] = number;
  }
}

// Puts `number` among the `count` sorted ones in `list` unless it is there, and returns their
// count.
INLINE int insert_sorted(global int* list, int count, int number) {
  int below = 0, same = 0;
  ROLLED
  for (int k = 0; k < count; ++k) {
    below += list[k] < number;
    same |= list[k] == number;
  }
  if (same) return count;
  ROLLED
  for (int k = count; k > below; --k) list[k] = list[k - 1];
  list[below] = number;
  return count + 1;
}

// The pattern of the prolongator, by nodes. A node takes from its own aggregate and from those that
// it has a connection of the `least` grade to, but from no more than `reach`, which bounds the
// Galerkin product. Its list starts in `lists` where its row does in G, and is no longer.
KERNEL list_aggregates(PLAIN(g), long nodes, NODES(n), global const uchar* grades, long least,
                       long reach, global const int* aggregates, global int* lists,
                       global int* counts) {
  OPEN(g);
  OPEN_NODES(n);
  FOR_EACH(i, nodes) {
    global int* list = lists + g.offsets[i];
    const int own = aggregates[first_member(n, i)];
    const int room = (int)lesser(reach, g.offsets[i + 1] - g.offsets[i]);
    int count = own >= 0;
    if (own >= 0) list[0] = own;
    FOR_ROW(e, g, i) {
      const int other = aggregates[first_member(n, g.columns[e])];
      if ((other != own) & ((grades[e] & TOP_GRADE) >= least) & (other >= 0) & (count < room))
        count = insert_sorted(list, count, other);
    }
    counts[i] = count;
  }
}

KERNEL gather_lists(PLAIN(g), long nodes, global const int* lists, global const int* offsets,
                    global int* columns) {
  OPEN(g);
  FOR_EACH(i, nodes) {
    ROLLED
    for (long e = offsets[i]; e < offsets[i + 1]; ++e)
      columns[e] = lists[g.offsets[i] + e - offsets[i]];
  }
}
