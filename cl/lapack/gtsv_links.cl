// A tridiagonal solve in which each work-item has a few rows, with partial pivoting throughout.
//
// A link is two equations in four unknowns: its own first and last, and the neighbour beyond each.
// Rows 2 k and 2 k + 1 are one. Two links that follow each other share the two unknowns at their
// joint, which no other equation has. Eliminating those from the four equations leaves a longer
// link. Each level joins CHUNK links, until one is left. On the way back, a link's right-hand sides
// are replaced by its first and last unknowns.

enum { BEFORE, FIRST, LAST, AFTER, KNOWN, ENTRIES };

typedef struct {
  scalar row[2][ENTRIES];
} link;

// The links of one system at one level: its own rows if `stored` is null.
typedef struct {
  matrix columns[COLUMNS_OF_SYSTEM];
  global link* stored;
  long n;
} chain;

// Entry e in row r of link k. An odd system ends with a row of the identity.
INLINE scalar link_entry(const chain* c, long k, const int r, const int e) {
  if (c->stored) return c->stored[k].row[r][e];
  const long i = 2 * k + r, own = lesser(i, c->n - 1);
  if (e == KNOWN) return i < c->n ? get(c->columns[RIGHT], own, 0) : ZERO;
  if (e == r) return i > 0 && i < c->n ? get(c->columns[LOWER], greater(own - 1, 0), 0) : ZERO;
  if (e == r + 1) return i < c->n ? get(c->columns[DIAGONAL], own, 0) : ONE;
  return e == r + 2 && i + 1 < c->n ? get(c->columns[UPPER], own, 0) : ZERO;
}

// The two columns of a joint's unknowns, in four equations. Elimination leaves its pivots and
// multipliers there, and a bit for each swap that it makes.
typedef struct {
  scalar column[2][4];
  int swaps;
} joint;

INLINE void swap_if(bool wanted, scalar* a, scalar* b) {
  const scalar first = *a, second = *b;
  *a = wanted ? second : first;
  *b = wanted ? first : second;
}

// Takes step k of the elimination in another column.
INLINE void follow_step(const joint* j, const int k, scalar column[4]) {
  UNROLLED(r, 4) {
    if (r > k) swap_if(j->swaps >> (4 * k + r) & 1, &column[k], &column[r]);
  }
  UNROLLED(r, 4) {
    if (r > k) column[r] = minus_product(column[r], j->column[k][r], column[k]);
  }
}

INLINE void factor_joint(joint* j) {
  j->swaps = 0;
  UNROLLED(k, 2) {
    if (k == 1) follow_step(j, 0, j->column[1]);
    UNROLLED(r, 4) {
      if (r <= k) continue;
      const bool larger = pivot_size(j->column[k][r]) > pivot_size(j->column[k][k]);
      swap_if(larger, &j->column[k][k], &j->column[k][r]);
      j->swaps |= (int)larger << (4 * k + r);
    }
    UNROLLED(r, 4) {
      if (r > k) j->column[k][r] = divide(j->column[k][r], j->column[k][k]);
    }
  }
}

// The joint between the link l and link k of the chain, which follows it.
INLINE void open_joint(joint* j, const link* l, const chain* c, long k) {
  UNROLLED(r, 2)
    UNROLLED(e, 2) {
      j->column[e][r] = l->row[r][LAST + e];
      j->column[e][2 + r] = link_entry(c, k, r, BEFORE + e);
    }
  factor_joint(j);
}

// Leaves the joint's unknowns in the first two of its four right-hand sides.
INLINE void solve_joint(const joint* j, scalar known[4]) {
  UNROLLED(k, 2) follow_step(j, k, known);
  known[1] = divide(known[1], j->column[1][1]);
  known[0] = divide(minus_product(known[0], j->column[1][0], known[1]), j->column[0][0]);
}

// A pivot that is not finite is noted in the last row, so that the bad entry or the zero pivot that
// it came from is the one that is named.
INLINE void note_joint(global uint* code, const joint* j, long row, long other, long n) {
  UNROLLED(k, 2) {
    const scalar pivot = j->column[k][k];
    note_pivot(code, is_finite(pivot) ? lesser(k == 0 ? row : other, n - 1) : n - 1, pivot, false);
  }
}

// Joins links `first` to `end`, each of which spans `span` rows, to l, which precedes them. Its
// entries before `from_entry` are left out. `code` may be null.
INLINE void join(link* l, const int from_entry, const chain* c, long first, long end, long span,
                 global uint* code) {
  ROLLED
  for (int k = (int)first; k < end; ++k) {
    joint j;
    open_joint(&j, l, c, k);
    if (code) note_joint(code, &j, k * span - 1, k * span, c->n);
    UNROLLED(e, ENTRIES) {
      if (e < from_entry) continue;
      scalar column[4];
      UNROLLED(r, 2) {
        column[r] = e == LAST || e == AFTER ? ZERO : l->row[r][e];
        column[2 + r] = e == BEFORE || e == FIRST ? ZERO : link_entry(c, k, r, e);
      }
      UNROLLED(nth, 2) follow_step(&j, nth, column);
      UNROLLED(r, 2) l->row[r][e] = column[2 + r];
    }
  }
}

// A row's right-hand side, less its entries e and e + 1 times these unknowns.
INLINE scalar less_two_terms(const chain* c, long k, const int r, const int e, scalar x, scalar y) {
  return minus_product(minus_product(link_entry(c, k, r, KNOWN), link_entry(c, k, r, e), x),
                       link_entry(c, k, r, e + 1), y);
}

INLINE void note_entries(const chain* c, long first, long end, global uint* code) {
  ROLLED
  for (long k = first; k < end; ++k)
    UNROLLED(r, 2)
      UNROLLED(e, 3) {
        const scalar entry = link_entry(c, k, r, r + e);
        if (!is_finite(entry)) note_pivot(code, 2 * k + r, entry, false);
      }
}

// Eliminates the rows one after another, only to note the first pivot that is zero.
INLINE void note_pivots_in_turn(const chain* c, global uint* code) {
  scalar pivot = get(c->columns[DIAGONAL], 0, 0), right = get(c->columns[UPPER], 0, 0);
  ROLLED
  for (long i = 1; i < c->n; ++i) {
    scalar below = get(c->columns[LOWER], i - 1, 0), next = get(c->columns[DIAGONAL], i, 0);
    scalar far = ZERO, beyond = get(c->columns[UPPER], lesser(i, c->n - 2), 0);
    const bool larger = pivot_size(below) > pivot_size(pivot);
    swap_if(larger, &pivot, &below);
    swap_if(larger, &right, &next);
    swap_if(larger, &far, &beyond);
    if (is_zero(pivot)) return note_pivot(code, i - 1, pivot, false);
    const scalar multiplier = divide(below, pivot);
    pivot = minus_product(next, multiplier, right);
    right = minus_product(beyond, multiplier, far);
  }
  if (is_zero(pivot)) note_pivot(code, c->n - 1, pivot, false);
}

#define OPEN_CHAIN(c, number)                    \
  chain c;                                       \
  OPEN_SYSTEM(c.columns, number);                \
  c.stored = own ? own + (number) * links : own; \
  c.n = n

// Makes the `longer` links of `count` systems. The last of all has no neighbours, and is solved.
MOST_REGISTERS KERNEL join_links(TRIDIAGONAL_PARAMETERS, long count, long links, long span,
                                 global link* own, global link* longer, global uint* codes) {
  const long chunks = (links + CHUNK - 1) / CHUNK;
  FOR_EACH(at, count * chunks) {
    const long number = at / chunks, first = at % chunks * CHUNK;
    const long end = lesser(first + CHUNK, links);
    OPEN_CHAIN(c, number);
    global uint* code = codes + number / cols;
    if (!own) note_entries(&c, first, end, code);
    link l;
    UNROLLED(r, 2)
      UNROLLED(e, ENTRIES) l.row[r][e] = link_entry(&c, first, r, e);
    join(&l, BEFORE, &c, first + 1, end, span, code);
    UNROLLED(r, 2)
      UNROLLED(e, ENTRIES) longer[at].row[r][e] = l.row[r][e];
    if (chunks > 1) continue;

    joint ends;
    scalar known[4];
    UNROLLED(r, 4) {
      UNROLLED(e, 2) ends.column[e][r] = r < 2 ? l.row[r % 2][FIRST + e] : ZERO;
      known[r] = r < 2 ? l.row[r % 2][KNOWN] : ZERO;
    }
    const real before = pivot_size(ends.column[1][0]) + pivot_size(ends.column[1][1]);
    factor_joint(&ends);
    note_joint(code, &ends, 0, n - 1, n);
    // Joining rounds where elimination row by row does not, and can hide its zero pivot.
    // An odd order ends with an unknown of padding, so it is then the first pivot that is small.
    const real noise = 4 * REAL_EPSILON * (real)n * (n % 2 ? 1 : 4 * (real)n), most = (real)1 / 16;
    const real pivot = pivot_size(n % 2 ? ends.column[0][0] : ends.column[1][1]);
    const real scale = n % 2 ? pivot_size(get(c.columns[DIAGONAL], 0, 0)) : before;
    if (n > 1 && pivot <= scale * (noise < most ? noise : most))
      note_pivots_in_turn(&c, code);
    solve_joint(&ends, known);
    UNROLLED(r, 2) longer[at].row[r][KNOWN] = known[r];
  }
}

// Finds the unknowns at the joints, from the last to the first. What their elimination left would
// take more memory than the matrix, so it is worked out again.
MOST_REGISTERS KERNEL split_links(TRIDIAGONAL_PARAMETERS, long count, long links,
                                  global link* own, global link* longer) {
  const long chunks = (links + CHUNK - 1) / CHUNK;
  FOR_EACH(at, count * chunks) {
    const long number = at / chunks, chunk = at % chunks, first = chunk * CHUNK;
    OPEN_CHAIN(c, number);
    global const link *whole = longer + at, *previous = whole - (chunk > 0);
    scalar last = whole->row[1][KNOWN];
    scalar after = chunk + 1 < chunks ? whole[chunk + 1 < chunks].row[0][KNOWN] : ZERO;
    ROLLED
    for (int k = (int)lesser(first + CHUNK, links) - 1; k >= first; --k) {
      scalar before = chunk > 0 ? previous->row[1][KNOWN] : ZERO, start = whole->row[0][KNOWN];
      if (k > first) {
        link l;
        UNROLLED(r, 2) {
          l.row[r][LAST] = link_entry(&c, first, r, LAST);
          l.row[r][AFTER] = link_entry(&c, first, r, AFTER);
          l.row[r][KNOWN] = less_two_terms(&c, first, r, BEFORE, before, start);
        }
        join(&l, LAST, &c, first + 1, k, 0, 0);
        scalar known[4];
        UNROLLED(r, 2) {
          known[r] = l.row[r][KNOWN];
          known[2 + r] = less_two_terms(&c, k, r, LAST, last, after);
        }
        joint j;
        open_joint(&j, &l, &c, k);
        solve_joint(&j, known);
        before = known[0];
        start = known[1];
      }
      UNROLLED(r, 2) {
        const scalar value = r == 0 ? start : last;
        if (own) c.stored[k].row[r][KNOWN] = value;
        if (!own && 2L * k + r < n) put(c.columns[RIGHT], 2L * k + r, 0, value);
      }
      last = before;
      after = start;
    }
  }
}
