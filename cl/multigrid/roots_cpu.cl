// The grades of a node's connections to aggregates, or-ed together.
INLINE int grades_to_aggregates(plain g, long i, global const uchar* grades,
                                global const int* owners) {
  int joined = 0;
  FOR_ROW(e, g, i) joined |= owners[g.columns[e]] >= 0 ? grades[e] : 0;
  return joined;
}

// One task takes the nodes in order, and makes a root of each whose strong neighbours are all free.
// On a mesh that packs the aggregates more regularly than a random order does. For `large` ones,
// the neighbours' own must be free too, unless there are so many that looking would take too long.
// Any columns past the `nodes` are ghosts.
KERNEL choose_roots(PLAIN(g), long nodes, global const uchar* grades, long large,
                    global int* owners) {
  OPEN(g);
  for (long i = 0; i < nodes; ++i) {
    if (owners[i] != FREE || grades_to_aggregates(g, i, grades, owners) >= STRONG) continue;
    int own = 0, further = 0;
    FOR_ROW(e, g, i) {
      own |= grades[e];
      const int j = g.columns[e];
      if (large && grades[e] >= STRONG && further < STRONG && g.offsets[j + 1] - g.offsets[j] < 256)
        further = grades_to_aggregates(g, j, grades, owners);
    }
    if (own < STRONG || further >= STRONG) continue;
    owners[i] = (int)i;
    FOR_ROW(e, g, i) if (grades[e] >= STRONG && g.columns[e] < nodes) owners[g.columns[e]] = (int)i;
  }
}
