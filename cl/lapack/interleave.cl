// Moves LANES members of a batch between global memory and local `lanes`, a member to a lane.

// The members, in the terms of memory: `runs` of `extent` elements that are `spacing` apart.
typedef struct {
  global scalar* start[LANES];
  long spacing, run_stride;
  int extent, runs, pitch;
  int lines;  // The runs, before any were joined.
  int conjugated;
} members;

// Their elements in local memory, in the same order.
typedef struct {
  local lanes* data;
  int down, across;
} interleaved;

INLINE local lanes* entry(interleaved a, int i, int j) {
  return a.data + i * a.down + j * a.across;
}

INLINE bool runs_along_rows(long8 view, int cols) {
  return view.s1 != 1 && view.s2 == 1 && cols > 1;
}

// Long runs are padded, or a walk across them would keep to a few cache sets.
INLINE int pitch_of(int extent) { return extent < 16 ? extent : extent | 1; }

INLINE interleaved interleaved_in(local lanes* storage, long8 view, int rows, int cols) {
  const bool by_rows = runs_along_rows(view, cols);
  const interleaved a = {storage, by_rows ? pitch_of(cols) : 1, by_rows ? 1 : pitch_of(rows)};
  return a;
}

// The members from `first` on, in a view as matrix.cl describes it.
INLINE members members_of(global scalar* a_buffer, global const long* a_table, long8 a_view,
                          long first, int rows, int cols) {
  const bool by_rows = runs_along_rows(a_view, cols);
  members m;
  UNROLLED(lane, LANES) m.start[lane] = a_buffer + member_offset(a_table, a_view, first + lane);
  m.spacing = by_rows ? a_view.s2 : a_view.s1;
  m.run_stride = by_rows ? a_view.s1 : a_view.s2;
  m.extent = by_rows ? cols : rows;
  m.lines = m.runs = by_rows ? rows : cols;
  m.conjugated = (int)a_view.s3;
  m.pitch = pitch_of(m.extent);
  if (m.run_stride == m.extent * m.spacing && m.pitch == m.extent) {
    m.extent *= m.runs;
    m.runs = 1;
  }
  return m;
}

// Whether runs move as squares, transposed in registers. The last square overlaps the one before.
INLINE bool moves_in_squares(const members* m) { return m->spacing == 1 && m->extent >= LANES; }

static void load_members(const members* m, local lanes* out) {
  for (int run = 0; run < m->runs; ++run, out += m->pitch) {
    const long start = run * m->run_stride;
    for (int e = 0; e < m->extent && moves_in_squares(m); e += LANES) {
      const long at = lesser(e, m->extent - LANES);
      lanes square[LANES];
      UNROLLED(lane, LANES) square[lane] = load_adjacent(m->start[lane] + start + at);
      transpose_square(square);
      UNROLLED(k, LANES) out[at + k] = m->conjugated ? lanes_conjugate(square[k]) : square[k];
    }
    for (int e = 0; e < m->extent && !moves_in_squares(m); ++e) {
      scalar each[LANES];
      UNROLLED(lane, LANES) each[lane] = m->start[lane][start + e * m->spacing];
      const lanes value = load_private(each);
      out[e] = m->conjugated ? lanes_conjugate(value) : value;
    }
  }
}

// Lanes past the batch's end repeat its last member, and so store the same values again.
static void store_members(const members* m, local const lanes* in) {
  for (int run = 0; run < m->runs; ++run, in += m->pitch) {
    const long start = run * m->run_stride;
    for (int e = 0; e < m->extent && moves_in_squares(m); e += LANES) {
      const long at = lesser(e, m->extent - LANES);
      lanes square[LANES];
      UNROLLED(k, LANES) square[k] = m->conjugated ? lanes_conjugate(in[at + k]) : in[at + k];
      transpose_square(square);
      UNROLLED(lane, LANES) store_adjacent(m->start[lane] + start + at, square[lane]);
    }
    for (int e = 0; e < m->extent && !moves_in_squares(m); ++e) {
      scalar each[LANES];
      const lanes value = m->conjugated ? lanes_conjugate(in[e]) : in[e];
      store_private(each, value);
      UNROLLED(lane, LANES) m->start[lane][start + e * m->spacing] = each[lane];
    }
  }
}

// Starts to fetch the `count` elements of each member's column or row `line`. Called at each step
// of the work on one set of members, it hides the wait for the next.
INLINE void read_ahead(const members* m, int line, int count) {
  if (m->spacing != 1) return;
  const long start = line * m->run_stride;
  for (int e = 0; e < count; e += 64 / sizeof(scalar))
    UNROLLED(lane, LANES) PREFETCH(m->start[lane] + start + e);
}

// Stores only the lower triangle of square members, an element at a time.
INLINE void store_lower(const members* m, long8 view, interleaved a, int n) {
  for (int j = 0; j < n; ++j) {
    for (int i = j; i < n; ++i) {
      scalar each[LANES];
      const lanes value = m->conjugated ? lanes_conjugate(*entry(a, i, j)) : *entry(a, i, j);
      store_private(each, value);
      UNROLLED(lane, LANES) m->start[lane][i * view.s1 + j * view.s2] = each[lane];
    }
  }
}
