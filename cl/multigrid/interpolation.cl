// The prolongators from the vertices of a mesh: to high-order elements, and to edge elements.

KERNEL find_scales(PLAIN(a), long rows, global real* scales) {
  OPEN(a);
  FOR_EACH(i, rows) scales[i] = scale_of(a, i);
}

// Adds to *balance the sampled nodes whose row comes nearer to annihilating ones on the kept nodes
// than ones everywhere, less the others. `numbers` counts the kept nodes before each.
KERNEL sample_bases(PLAIN(a), long samples, long spacing, NODES(n), global const int* numbers,
                    global int* balance) {
  OPEN(a);
  OPEN_NODES(n);
  int count = 0;
  FOR_EACH(k, samples) {
    const long i = sampled_row(k, spacing);
    scalar total = ZERO, kept = ZERO;
    FOR_ROW(e, a, i) {
      const long v = node_of(n, a.columns[e]);
      total += a.values[e];
      kept += numbers[v + 1] > numbers[v] ? a.values[e] : ZERO;
    }
    count += magnitude(kept) < magnitude(total) ? 1 : -1;
  }
  if (count != 0) atomic_add(balance, count);
}

// An unknown is fixed if its row is the identity's, or has a penalty.
KERNEL flag_fixed(PLAIN(a), long rows, global int* is_fixed) {
  OPEN(a);
  FOR_EACH(i, rows) {
    real balance = 0;
    FOR_ROW(e, a, i) balance += magnitude(a.values[e]) * (a.columns[e] == i ? (real)0.01f : -1);
    is_fixed[i] = balance > 0;
  }
}

KERNEL gather_modes(long rows, long count, global const int* sources, global const real* modes,
                    global real* coarse_modes) {
  FOR_EACH(j, rows) {
    ROLLED
    for (long m = 0; m < count; ++m) coarse_modes[j * count + m] = modes[sources[j] * count + m];
  }
}

// Cholesky's factor of the Gram matrix of the modes at row i's columns, with reciprocals on its
// diagonal. Two nodes cannot show a rotation about the line between them, so it is shifted.
INLINE void factor_gram(plain p, long i, global const real* modes, long count, global real* l) {
  real trace = 0;
  ROLLED
  for (long r = 0; r < count; ++r) {
    ROLLED
    for (long c = 0; c <= r; ++c) {
      real sum = 0;
      FOR_ROW(f, p, i) sum += modes[p.columns[f] * count + r] * modes[p.columns[f] * count + c];
      l[r * count + c] = sum;
      trace += r == c ? sum : 0;
    }
  }
  const real root = sqrt(REAL_EPSILON), shift = count > 1 ? root * sqrt(root) * trace : 0;
  ROLLED
  for (long r = 0; r < count; ++r) {
    ROLLED
    for (long c = 0; c <= r; ++c) {
      real sum = l[r * count + c] + (r == c ? shift : 0);
      ROLLED
      for (long k = 0; k < c; ++k) sum -= l[r * count + k] * l[c * count + k];
      l[r * count + c] = r != c ? sum * l[c * count + c] : sum > 0 ? 1 / sqrt(sum) : 0;
    }
  }
}

INLINE void solve_gram(global const real* l, long count, global const real* b, global real* y) {
  ROLLED
  for (long r = 0; r < count; ++r) {
    real sum = b[r];
    ROLLED
    for (long k = 0; k < r; ++k) sum -= l[r * count + k] * y[k];
    y[r] = sum * l[r * count + r];
  }
  ROLLED
  for (long r = count - 1; r >= 0; --r) {
    real sum = y[r];
    ROLLED
    for (long k = r + 1; k < count; ++k) sum -= l[k * count + r] * y[k];
    y[r] = sum * l[r * count + r];
  }
}

// Coarse unknown j is unknown `sources[j]`. Any other gets the smallest weights that reproduce the
// modes. Those of a fixed unknown, or from one, are then dropped. A work-item takes a node.
KERNEL interpolate_vertices(PLAIN(p), long nodes, NODES(n), global const int* sources,
                            global const int* is_fixed, long count, global const real* modes,
                            global const real* coarse_modes, global real* work) {
  OPEN(p);
  OPEN_NODES(n);
  FOR_EACH(u, nodes) {
    const long first = first_member(n, u), entries = p.offsets[first + 1] - p.offsets[first];
    if (entries == 0) continue;
    const bool is_kept = sources[p.columns[p.offsets[first]]] == first;
    const bool fits = modes && !is_kept;
    global real* l = work + u * count * (count + 1);
    global real* y = l + count * count;
    if (fits) factor_gram(p, first, coarse_modes, count, l);
    FOR_PLACES(k, n, u) {
      const long i = member_at(n, k);
      if (fits) solve_gram(l, count, modes + i * count, y);
      FOR_ROW(f, p, i) {
        const long j = p.columns[f];
        real weight = modes ? 0 : 1 / (real)entries;
        ROLLED
        for (long m = 0; m < (fits ? count : 0); ++m) weight += coarse_modes[j * count + m] * y[m];
        if (is_fixed[i] | is_fixed[sources[j]]) weight = 0;
        p.values[f] = from_real(!is_kept ? weight : sources[j] == i ? 1 : 0);
      }
    }
  }
}

// Adds to *balance the sampled edges that are coupled to others but meet none of them in G, less
// those that do meet one.
KERNEL sample_edges(PLAIN(a), long samples, long spacing, PLAIN(g), global int* balance) {
  OPEN(a);
  OPEN(g);
  int count = 0;
  FOR_EACH(k, samples) {
    const long i = sampled_row(k, spacing);
    int others = 0, met = 0;
    FOR_ROW(e, a, i) {
      const long j = a.columns[e];
      others |= j != i;
      FOR_ROW(f, g, i) met |= j != i && position_in(g, j, g.columns[f]) >= 0;
    }
    count += met ? -1 : g.offsets[i + 1] > g.offsets[i] && others;
  }
  if (count != 0) atomic_add(balance, count);
}

// A vertex has a potential, of which an edge takes the gradient, and then a vector, of which it
// takes the integral along itself. An edge with one end has no known direction.
KERNEL interpolate_edges(PLAIN(p), long edges, global const int* offsets, global const int* ends,
                         global const real* gradient, long dimensions, global const real* places,
                         global const int* is_fixed) {
  OPEN(p);
  FOR_EACH(i, edges) {
    const long first = offsets[i], count = offsets[i + 1] - first;
    ROLLED
    for (long d = 0; d <= dimensions; ++d) {
      real along = 0;
      if (d > 0 && count == 2)
        along = gradient[first] / 2 * (places[ends[first] * dimensions + d - 1] -
                                       places[ends[first + 1] * dimensions + d - 1]);
      ROLLED
      for (long k = first; k < first + count; ++k)
        p.values[k * (dimensions + 1) + d] = from_real(is_fixed[i] ? 0 : d > 0 ? along : gradient[k]);
    }
  }
}
