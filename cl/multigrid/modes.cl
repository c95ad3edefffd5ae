// The near-null vectors of a system of equations, where the caller has given none.

// One over the root of the diagonal entry's size, or 0.
INLINE real scale_of(plain a, long i) {
  const long e = position_in(a, i, (int)i);
  return e < 0 || is_zero(a.values[e]) ? 0 : 1 / sqrt(magnitude(a.values[e]));
}

INLINE long rank_in_node(node_map n, long i) {
  long rank = 0;
  FOR_PLACES(k, n, node_of(n, i)) rank += member_at(n, k) < i;
  return rank;
}

// Whether the usual nodes in this row have consecutive unknowns.
INLINE bool is_node_by_node(plain a, node_map n, long i) {
  int apart = 0;
  FOR_ROW(e, a, i) {
    const long node = node_of(n, a.columns[e]);
    if (size_of_node(n, node) == n.size)
      apart |= member_at(n, first_place(n, node) + n.size - 1) - first_member(n, node) >= n.size;
  }
  return !apart;
}

// Which of a usual node's unknowns this one is like. A multiple of that size is several nodes in the
// same elements. Otherwise, since a row nearly annihilates each constant field, its entries in the
// other nodes mostly make up for its diagonal only in its own component.
INLINE long likely_component(plain a, node_map n, long i) {
  const uint size = (uint)size_of_node(n, node_of(n, i)), usual = (uint)n.size;
  const uint rank = (uint)rank_in_node(n, i);
  if (size == usual) return rank;
  if (size % usual == 0) return is_node_by_node(a, n, i) ? rank % usual : rank / (size / usual);
  long best = 0;
  const long diagonal = position_in(a, i, (int)i);
  const scalar phase = diagonal < 0 ? ONE : conjugate(a.values[diagonal]) * scale_of(a, i);
  real least = 0;
  ROLLED
  for (long c = 0; c < n.size; ++c) {
    real sum = 0, scales = 0;
    FOR_ROW(e, a, i) {
      const long j = a.columns[e], node = node_of(n, j);
      if (size_of_node(n, node) != n.size || member_at(n, first_place(n, node) + c) != j) continue;
      sum += real_part(times(a.values[e], phase * scale_of(a, i)));
      scales += scale_of(a, j);
    }
    best = sum * scales < least ? c : best;
    least = sum * scales < least ? sum * scales : least;
  }
  return best;
}

KERNEL guess_components(PLAIN(a), long rows, NODES(n), global int* guesses) {
  OPEN(a);
  OPEN_NODES(n);
  FOR_EACH(i, rows) guesses[i] = (int)likely_component(a, n, i);
}

// Neighbouring nodes of one size have lost the same components, so they vote.
INLINE long component_of(plain a, node_map n, global const int* guesses, long i) {
  const long size = size_of_node(n, node_of(n, i)), rank = rank_in_node(n, i);
  long best = guesses[i], most = 0;
  ROLLED
  for (long c = 0; c < ((uint)size % (uint)n.size == 0 ? 0 : n.size); ++c) {
    long votes = 0;
    FOR_ROW(e, a, i) {
      const long j = a.columns[e];
      votes += guesses[j] == c && size_of_node(n, node_of(n, j)) == size && rank_in_node(n, j) == rank;
    }
    best = votes > most ? c : best;
    most = greater(votes, most);
  }
  return best;
}

KERNEL vote_on_components(PLAIN(a), long rows, NODES(n), global const int* guesses,
                          global int* better) {
  OPEN(a);
  OPEN_NODES(n);
  FOR_EACH(i, rows) better[i] = (int)component_of(a, n, guesses, i);
}

INLINE real distance_of(global const real* places, long dimensions, long p, long q) {
  real sum = 0;
  ROLLED
  for (long d = 0; d < dimensions; ++d)
    sum += fabs(places[p * dimensions + d] - places[q * dimensions + d]);
  return sum;
}

// There is a place for each of so many `nodes`. Adds to *balance the sampled rows whose entries join
// nearer places if the unknowns come one component after another, less those that do so if they
// come node by node.
KERNEL sample_layouts(PLAIN(a), long samples, long spacing, long nodes, long size,
                      global const real* places, long dimensions, global int* balance) {
  OPEN(a);
  int count = 0;
  FOR_EACH(k, samples) {
    const uint i = (uint)sampled_row(k, spacing);
    real gain = 0;
    FOR_ROW(e, a, i) {
      const uint j = a.columns[e];
      gain += distance_of(places, dimensions, i / (uint)size, j / (uint)size) -
              distance_of(places, dimensions, i % (uint)nodes, j % (uint)nodes);
    }
    count += (gain > 0) - (gain < 0);
  }
  if (count != 0) atomic_add(balance, count);
}

// A constant for each component, and with `places` the rotations in the last columns. A node has its
// displacements first, and then in a beam or a shell its angles, which a rotation changes by `turn`.
// Unknown i is at place i / `sharing` % `place_count`.
KERNEL make_modes(long rows, global const int* components, global const real* places,
                  long dimensions, long sharing, long place_count, scalar turn, long count,
                  global real* modes) {
  const long turns = !places ? 0 : dimensions == 2 ? 1 : 3;
  FOR_EACH(i, rows) {
    const long c = components[i];
    global real* row = modes + i * count;
    ROLLED
    for (long m = 0; m < count; ++m) row[m] = m != c ? 0 : m < count - turns ? 1 : real_part(turn);
    ROLLED
    for (long k = 0; k < turns; ++k) {
      global const real* place = places + (uint)i / (uint)sharing % (uint)place_count * dimensions;
      // It takes axis p towards axis q.
      const long p = dimensions == 2 ? 0 : (k + 1) % 3, q = p + 1 == dimensions ? 0 : p + 1;
      if (c == p) row[count - turns + k] = -place[q];
      if (c == q) row[count - turns + k] = place[p];
    }
  }
}
