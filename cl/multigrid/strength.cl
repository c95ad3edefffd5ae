// How strongly the nodes of a level are connected. G is the level's matrix or, where a node has
// several unknowns, the one that weigh_nodes() makes.

// Gives each block of A its Frobenius norm, with rows and columns scaled by their pivots. It is
// negated off the diagonal, as a Laplacian's entries are. A work-item takes a node.
KERNEL weigh_nodes(PLAIN(a), PLAIN(g), long nodes, NODES(n), global const scalar* pivots) {
  OPEN(a);
  OPEN(g);
  OPEN_NODES(n);
  FOR_EACH(node, nodes) {
    FOR_ROW(f, g, node) g.values[f] = ZERO;
    FOR_PLACES(k, n, node) {
      const long i = member_at(n, k);
      long f = g.offsets[node];
      FOR_ROW(e, a, i) {
        // The nodes of a row mostly rise.
        const int other = (int)node_of(n, a.columns[e]);
        if (other < g.columns[f]) f = first_from(g, node, other);
        while (g.columns[f] < other) ++f;
        const real entry = magnitude(a.values[e]);
        g.values[f] += from_real(entry / magnitude(pivots[i]) *
                                 (entry / magnitude(pivots[a.columns[e]])));
      }
    }
    FOR_ROW(f, g, node)
      g.values[f] = from_real(sqrt(real_part(g.values[f])) * (g.columns[f] == node ? 1 : -1));
  }
}

// A connection's weight is the part of its entry that opposes the diagonal. If there is one `mode`,
// the matrix is first scaled so that it becomes a constant.
INLINE real weight_of(plain g, long i, long e, scalar phase, global const real* mode) {
  const real weight = -real_part(times(g.values[e], phase));
  return mode ? weight * mode[i] * mode[g.columns[e]] : weight;
}

INLINE scalar conjugate_sign(global const scalar* pivots, long i) {
  return pivots ? conjugate(sign_of(pivots[i])) : ONE;
}

// Gives each node the square root of its greatest weight. It is 0 for a node that needs no coarse
// correction: one with no weight, or one whose diagonal dominates, as under a penalty.
KERNEL find_strongest(PLAIN(g), long nodes, global const scalar* pivots, global const real* mode,
                      global real* strongest) {
  OPEN(g);
  FOR_EACH(i, nodes) {
    const scalar phase = conjugate_sign(pivots, i);
    real diagonal = 0, others = 0, most = 0;
    FOR_ROW(e, g, i) {
      const bool own = g.columns[e] == i;
      const real size = magnitude(g.values[e]) * (mode ? fabs(mode[g.columns[e]]) : 1);
      const real weight = weight_of(g, i, e, phase, mode);
      diagonal += own ? size : 0;
      others += own ? 0 : size;
      most = weight > most ? weight : most;
    }
    strongest[i] = 5 * others > diagonal && isfinite(most) ? sqrt(most) : 0;
  }
}

// Grades each entry from 0 to TOP_GRADE by its share of the row's greatest weight. STRONG is added
// if it also reaches the threshold against the geometric mean of both its nodes' greatest.
KERNEL grade_connections(PLAIN(g), long nodes, long team_wanted, global const scalar* pivots,
                         global const real* mode, global const real* strongest, scalar threshold,
                         global uchar* grades) {
  OPEN(g);
  const int team = team_size(team_wanted);
  FOR_EACH(at, nodes * team) {
    const long i = team_of(at, team);
    const scalar phase = conjugate_sign(pivots, i);
    const real own = strongest[i], inverse = own > 0 ? 1 / own : 0;
    FOR_SHARE(e, g, i, team) {
      const real weight = weight_of(g, i, e, phase, mode) * inverse;
      const real other = strongest[g.columns[e]];
      const bool counts = weight > 0 && other > 0;
      const int grade = 1 + (int)(counts ? weight * inverse * (TOP_GRADE - 1) : 0);
      const int strong = weight >= real_part(threshold) * other ? STRONG : 0;
      grades[e] = counts ? (uchar)(grade + strong) : 0;
    }
  }
}
