// Luby's method for a set of free nodes that is independent at distance two. Each candidate has a
// key, and becomes a root if no greater one is that near. A node that cannot be one has a key of 0.
#define ROOT_KEY UINT_MAX

// A bijection on 31 bits that scatters neighbouring numbers, so keys differ.
INLINE uint key_of(uint node) {
  uint bits = node * 0x2c1b3c6du & INT_MAX;
  bits = (bits ^ bits >> 15) * 0x297a2d39u & INT_MAX;
  return 1 + (bits ^ bits >> 15);
}

INLINE bool is_open(plain g, long e, global const uchar* grades, global const int* owners) {
  return grades[e] >= STRONG && owners[g.columns[e]] == FREE;
}

// A candidate has at least `least` free strong neighbours.
KERNEL name_candidates(PLAIN(g), long nodes, global const uchar* grades, global const int* owners,
                       long least, global uint* keys) {
  OPEN(g);
  FOR_EACH(i, nodes) {
    int count = 0;
    FOR_ROW(e, g, i) count += is_open(g, e, grades, owners);
    keys[i] = owners[i] == FREE && count >= least ? key_of((uint)i) : 0;
  }
}

INLINE uint greatest_near(plain g, long i, global const uchar* grades, global const uint* keys) {
  uint most = keys[i];
  FOR_ROW(e, g, i)
    most = grades[e] >= STRONG && keys[g.columns[e]] > most ? keys[g.columns[e]] : most;
  return most;
}

KERNEL spread_keys(PLAIN(g), long nodes, global const uchar* grades, global const int* owners,
                   global const uint* keys, global uint* nearby) {
  OPEN(g);
  FOR_EACH(i, nodes) nearby[i] = owners[i] == FREE ? greatest_near(g, i, grades, keys) : 0;
}

// Raises *last_open to the number of this `pass` if a candidate is left.
KERNEL decide_roots(PLAIN(g), long nodes, global const uchar* grades, global const uint* nearby,
                    global uint* keys, long pass, global int* last_open) {
  OPEN(g);
  bool open = false;
  FOR_EACH(i, nodes) {
    if (keys[i] == 0 || keys[i] == ROOT_KEY) continue;
    const uint most = greatest_near(g, i, grades, nearby);
    open |= most != keys[i] && most != ROOT_KEY;
    keys[i] = most == keys[i] ? ROOT_KEY : most == ROOT_KEY ? 0 : keys[i];
  }
  if (open) atomic_max(last_open, (int)pass);
}

// Each root takes itself and its free strong neighbours.
KERNEL surround_roots(PLAIN(g), long nodes, global const uchar* grades, global const uint* keys,
                      global int* owners) {
  OPEN(g);
  FOR_EACH(i, nodes) {
    if (owners[i] != FREE) continue;
    int owner = FREE;
    FOR_ROW(e, g, i)
      if (grades[e] >= STRONG && keys[g.columns[e]] == ROOT_KEY) owner = g.columns[e];
    owners[i] = keys[i] == ROOT_KEY ? (int)i : owner;
  }
}
